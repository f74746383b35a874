use std::fs;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use ureq::tls::{Certificate, ClientCert, PrivateKey, RootCerts, TlsConfig};

use super::{MANAGED, PING, Site, agent};
use crate::sandbox::Sandbox;

type Authority = CertifiedIssuer<'static, KeyPair>;

fn authority() -> Authority {
    let mut parameters = CertificateParams::default();
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    CertifiedIssuer::self_signed(parameters, KeyPair::generate().unwrap()).unwrap()
}

/// A certificate and its key, in PEM.
fn issued(authority: &Authority) -> [String; 2] {
    let (parameters, key) =
        (CertificateParams::new(["127.0.0.1".into()]).unwrap(), KeyPair::generate().unwrap());
    [parameters.signed_by(&key, authority).unwrap().pem(), key.serialize_pem()]
}

fn client(trusted: &str, own: Option<[String; 2]>) -> ureq::Agent {
    let parse = |pem: &str| [Certificate::from_pem(pem.as_bytes()).unwrap()];
    let own = own.map(|[certificate, key]| {
        ClientCert::new_with_certs(
            &parse(&certificate),
            PrivateKey::from_pem(key.as_bytes()).unwrap(),
        )
    });
    agent(
        TlsConfig::builder()
            .root_certs(RootCerts::new_with_certs(&parse(trusted)))
            .client_cert(own)
            .build(),
    )
}

#[test]
fn mutual_tls_admits_only_the_right_certificate_and_still_asks_for_the_token() {
    let (sandbox, ours) = (Sandbox::bakery(), authority());
    let [certificate, key] = issued(&ours);
    sandbox.write("chain.pem", certificate + &ours.pem());
    sandbox.write("key.pem", key);
    sandbox.write("ca.pem", ours.pem());
    let flags = "--management-tls cert --management-cert chain.pem --management-key key.pem \
        --management-client-ca ca.pem --management-require-client-cert --management-token t";
    let mut site = Site::start(&sandbox, &format!("{MANAGED} {flags}"));
    for own in [None, Some(issued(&authority()))] {
        site.agent = client(&ours.pem(), own);
        assert!(site.open("GET /health", &[], "").is_err());
    }
    site.agent = client(&ours.pem(), Some(issued(&ours)));
    assert_eq!(site.post("/mcp", PING).status, 401);
    let status = site.send("GET /management/status", &[("x-api-key", "t")], "").json();
    assert_eq!(status["security"]["authMode"], "mtls");
}

#[test]
fn a_certificate_is_made_without_other_programs_and_used_again() {
    let sandbox = Sandbox::bakery();
    let start = || {
        let mut command = sandbox.command(&format!(
            "{} --management-tls self-signed --management-auto-cert",
            super::SERVE
        ));
        command.env("PATH", "");
        let mut site = Site::of(&sandbox, command);
        let pem = fs::read_to_string(sandbox.index_file("certs/management-cert.pem")).unwrap();
        site.agent = client(&pem, None);
        (site, pem)
    };
    let (mut site, first) = start();
    // A client that never finishes its handshake holds up nobody.
    let _silent = site.raw("\x16");
    assert_eq!(site.count("Heat"), 3);
    site.url = site.url.replace("127.0.0.1", "localhost");
    assert_eq!(site.get("/health").status, 200);
    site.url = site.url.replace("https", "http");
    assert!(site.open("GET /health", &[], "").is_err());

    let key = sandbox.index_file("certs/management-key.pem");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&key.metadata().unwrap()) & 0o777, 0o600);
    sandbox.run("build");
    assert_eq!(start().1, first);
    fs::remove_file(key).unwrap();
    let (site, second) = start();
    assert_eq!((site.get("/health").status, second == first), (200, false));
}
