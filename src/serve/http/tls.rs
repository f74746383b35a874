//! Certificates: the user's, or a pair made here.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rcgen::{CertificateParams, DnType, KeyPair};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};

use super::{Security, TlsMode};
use crate::base::files::{keep_private, replace_file};
use crate::store::IndexFolder;

/// Apple's systems refuse a certificate that lasts longer.
const DAYS_VALID: i64 = 825;

pub fn acceptor(
    security: &Security,
    host: &str,
    folder: &IndexFolder,
) -> Result<Option<TlsAcceptor>> {
    if security.tls == TlsMode::Off {
        return Ok(None);
    }
    let named = security.certificate.clone().zip(security.key.clone());
    let (chain, key) = named.map_or_else(|| generated(host, folder), Ok)?;
    let provider = Arc::new(aws_lc_rs::default_provider());
    let builder = ServerConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()?;
    let builder =
        match security.client_authority.as_ref().filter(|_| security.requires_client_certificate) {
            None => builder.with_no_client_auth(),
            Some(authority) => {
                let mut roots = RootCertStore::empty();
                roots.add_parsable_certificates(certificates(authority)?);
                let verifier =
                    WebPkiClientVerifier::builder_with_provider(roots.into(), provider).build();
                builder.with_client_cert_verifier(
                    verifier.with_context(|| format!("cannot use {}", authority.display()))?,
                )
            }
        };
    let private = PrivateKeyDer::from_pem_file(&key)
        .with_context(|| format!("cannot read a private key from {}", key.display()))?;
    let config = builder.with_single_cert(certificates(&chain)?, private);
    Ok(Some(
        Arc::new(
            config.with_context(|| {
                format!("cannot use {} with {}", chain.display(), key.display())
            })?,
        )
        .into(),
    ))
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let all = CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let all = all.with_context(|| format!("cannot read certificates from {}", path.display()))?;
    ensure!(!all.is_empty(), "{} holds no PEM certificate", path.display());
    Ok(all)
}

/// Made when either is missing, so that clients need to trust it only once.
fn generated(host: &str, folder: &IndexFolder) -> Result<(PathBuf, PathBuf)> {
    let (certificate, key) = folder.certificate_and_key();
    if certificate.is_file() && key.is_file() {
        return Ok((certificate, key));
    }
    let machine = gethostname::gethostname()
        .into_string()
        .ok()
        .filter(|name| name.is_ascii() && !name.is_empty());
    let mut names: Vec<String> =
        [host.trim_matches(['[', ']']), "localhost", "127.0.0.1", "::1"].map(String::from).into();
    names.extend(machine.filter(|_| !super::security::is_loopback(host)));
    names.sort();
    names.dedup();
    let mut parameters = CertificateParams::new(names)?;
    parameters.distinguished_name.push(DnType::CommonName, "mcp-cpp-project-indexer.local");
    // From yesterday, for a client whose clock is behind.
    let today = jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::UTC).date();
    [parameters.not_before, parameters.not_after] = [-1, DAYS_VALID - 1].map(|days| {
        let day = today.saturating_add(jiff::Span::new().days(days));
        rcgen::date_time_ymd(day.year().into(), day.month() as u8, day.day() as u8)
    });
    let pair = KeyPair::generate()?;
    let signed = parameters.self_signed(&pair)?;
    let write = || {
        std::fs::create_dir_all(key.parent().unwrap_or(&key))?;
        replace_file(&key, |file| {
            keep_private(file.get_ref())
                .and_then(|()| file.write_all(pair.serialize_pem().as_bytes()))
        })?;
        replace_file(&certificate, |file| file.write_all(signed.pem().as_bytes()))
    };
    write().with_context(|| format!("cannot write {}", key.display()))?;
    Ok((certificate, key))
}
