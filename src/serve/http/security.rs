//! Who may connect, and which settings are too unsafe to start with.

use std::net::IpAddr;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use serde::Serialize;
use subtle::ConstantTimeEq;

use crate::base::hash::sha256;
use crate::base::notice::notice;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::EnumString, strum::VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Profile {
    LocalDev,
    TrustedLan,
    Production,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::EnumString, strum::VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum TlsMode {
    Off,
    Cert,
    SelfSigned,
}

pub struct Security {
    pub profile: Profile,
    pub tls: TlsMode,
    pub token: Option<String>,
    pub certificate: Option<PathBuf>,
    pub key: Option<PathBuf>,
    pub generates_certificate: bool,
    pub client_authority: Option<PathBuf>,
    pub requires_client_certificate: bool,
    /// The one foreign origin that browsers may call from, or `*`.
    pub cors_origin: Option<String>,
    /// Empty for any.
    pub allowed_addresses: Vec<IpAddr>,
    /// Names besides those of loopback, such as a proxy's.
    pub allowed_hosts: Vec<String>,
}

pub fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host
            .trim_matches(['[', ']'])
            .parse::<IpAddr>()
            .is_ok_and(|address| address.to_canonical().is_loopback())
}

pub fn in_url(host: &str) -> String {
    if host.contains(':') && !host.starts_with('[') { format!("[{host}]") } else { host.into() }
}

impl Security {
    pub(super) fn check(&self, host: &str) -> Result<()> {
        let has_tls = self.tls != TlsMode::Off;
        ensure!(
            !self.requires_client_certificate || has_tls && self.client_authority.is_some(),
            "--management-require-client-cert needs --management-tls and --management-client-ca"
        );
        ensure!(
            !has_tls
                || self.generates_certificate
                || self.certificate.is_some() && self.key.is_some(),
            "TLS needs --management-cert and --management-key, or --management-auto-cert"
        );
        let is_secured = has_tls && (self.token.is_some() || self.requires_client_certificate);
        let cure = "--management-tls, and a token or --management-require-client-cert";
        ensure!(
            is_secured || self.profile == Profile::LocalDev,
            "this security profile needs {cure}"
        );
        ensure!(
            is_secured || is_loopback(host),
            "listening on {host:?}, which is not loopback, needs {cure}"
        );
        ensure!(
            self.token.iter().chain(&self.cors_origin).all(|it| !it.contains(char::is_control)),
            "the token and the CORS origin must not hold control characters"
        );
        // The Python indexer starts with these too.
        let names_pair = [&self.certificate, &self.key].map(Option::is_some);
        if !has_tls && (self.generates_certificate || names_pair.contains(&true)) {
            notice("serving plain HTTP: the certificate flags need --management-tls");
        } else if names_pair[0] != names_pair[1] {
            notice(
                "using a generated certificate: --management-cert and --management-key go together",
            );
        }
        if self.client_authority.is_some() && !self.requires_client_certificate {
            notice(
                "not asking for client certificates: that needs --management-require-client-cert",
            );
        }
        Ok(())
    }

    pub(super) fn scheme(&self) -> &'static str {
        if self.tls == TlsMode::Off { "http" } else { "https" }
    }

    /// Compares digests, so that the time says nothing of the token's length either.
    pub(super) fn admits_token(&self, headers: &HeaderMap) -> bool {
        let Some(token) = self.token.as_ref().map(|token| sha256(token.as_bytes())) else {
            return true;
        };
        let bearer =
            headers.get(AUTHORIZATION).and_then(|value| value.as_bytes().split_at_checked(7));
        let bearer =
            bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case(b"bearer ")).map(|it| it.1);
        let mut offered =
            bearer.into_iter().chain(headers.get("x-api-key").map(|value| value.as_bytes()));
        offered.any(|offered| sha256(offered.trim_ascii()).ct_eq(&token).into())
    }

    pub(super) fn admits_address(&self, peer: IpAddr) -> bool {
        self.allowed_addresses.is_empty()
            || self.allowed_addresses.iter().any(|it| it.to_canonical() == peer.to_canonical())
    }
}
