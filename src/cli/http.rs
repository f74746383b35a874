//! The flags of `cppidx serve --transport http`.

use std::net::IpAddr;
use std::path::PathBuf;

use clap::Args;

use super::flags::{one_of, switch};
use crate::index::WatchSettings;
use crate::operate::TOKEN_VARIABLE;
use crate::project::variable;
use crate::serve::{HttpSettings, Profile, Security, TlsMode};

switch!(ManagementApi, "enable-management-api", "Offer commands and logs under /management");
switch!(AutoCert, "management-auto-cert", "Generate a certificate in the index folder");
switch!(
    ClientCert,
    "management-require-client-cert",
    "Admit only clients with a certificate from --management-client-ca"
);

#[derive(Args)]
#[command(next_help_heading = "Options for HTTP")]
pub struct HttpFlags {
    /// Anything but loopback needs TLS and authentication
    #[arg(long, value_name = "HOST", default_value = "127.0.0.1")]
    http_host: String,
    /// 0 takes a free one
    #[arg(long, value_name = "PORT", default_value = "8765")]
    http_port: u16,
    /// Also answer to this name in Host, as behind a proxy; may be repeated
    #[arg(long, value_name = "NAME", value_parser = host_name)]
    http_allow_host: Vec<String>,
    #[command(flatten)]
    management_api: ManagementApi,
    /// What clients must send [default: $MCP_CPP_MANAGEMENT_TOKEN]
    #[arg(long, value_name = "TOKEN")]
    management_token: Option<String>,
    /// All but local-dev insist on TLS and authentication
    #[arg(long, value_name = "NAME", default_value = "local-dev", value_parser = one_of::<Profile>())]
    management_security_profile: Profile,
    /// cert and self-signed are alike
    #[arg(long, value_name = "MODE", default_value = "off", value_parser = one_of::<TlsMode>())]
    management_tls: TlsMode,
    /// The server's certificate or chain, in PEM
    #[arg(long, value_name = "PATH")]
    management_cert: Option<PathBuf>,
    /// Its private key, in PEM
    #[arg(long, value_name = "PATH")]
    management_key: Option<PathBuf>,
    #[command(flatten)]
    auto_cert: AutoCert,
    /// The authority that signs the clients' certificates, in PEM
    #[arg(long, value_name = "PATH")]
    management_client_ca: Option<PathBuf>,
    #[command(flatten)]
    client_cert: ClientCert,
    /// The one foreign origin that browsers may call from, or * [default: $MCP_CPP_MANAGEMENT_CORS_ORIGIN]
    #[arg(long, value_name = "ORIGIN")]
    management_cors_origin: Option<String>,
    /// Admit only these addresses; may be repeated
    #[arg(long, value_name = "ADDRESS")]
    management_allow_ip: Vec<IpAddr>,
}

/// A port is allowed, and does not count.
fn host_name(text: &str) -> Result<String, &'static str> {
    let authority = text.parse::<ureq::http::uri::Authority>();
    authority.map(|it| it.host().into()).map_err(|_| "expected a name such as index.example.com")
}

impl HttpFlags {
    pub fn settings(self, watch: WatchSettings, starts_watcher: bool) -> HttpSettings {
        let text = |flag: Option<String>, name| {
            let given = flag.into_iter().chain(variable(name));
            given.map(|it| it.trim().to_owned()).find(|it| !it.is_empty())
        };
        let security = Security {
            profile: self.management_security_profile,
            tls: self.management_tls,
            token: text(self.management_token, TOKEN_VARIABLE),
            certificate: self.management_cert,
            key: self.management_key,
            generates_certificate: Option::from(&self.auto_cert).unwrap_or(false),
            client_authority: self.management_client_ca,
            requires_client_certificate: Option::from(&self.client_cert).unwrap_or(false),
            cors_origin: text(self.management_cors_origin, "MCP_CPP_MANAGEMENT_CORS_ORIGIN")
                .map(|it| it.trim_end_matches('/').into()),
            allowed_addresses: self.management_allow_ip,
            allowed_hosts: self.http_allow_host,
        };
        let has_management = Option::from(&self.management_api).unwrap_or(false);
        HttpSettings {
            host: self.http_host,
            port: self.http_port,
            has_management,
            security,
            watch,
            starts_watcher,
        }
    }
}
