//! Asks the server for its status, and failing that reads the index.

use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::index::{Project, Session, Sweeping};
use crate::operate::status::Status;

#[derive(Clone, Deserialize)]
pub struct Observation {
    #[serde(flatten)]
    pub status: Status,
    /// Present if the server has the management API.
    pub management: Option<IgnoredAny>,
    /// Why the status is not the server's.
    #[serde(skip)]
    pub absence: Option<&'static str>,
}

pub struct Poller {
    pub project: Project,
    pub url: String,
    pub token: Option<String>,
}

impl Poller {
    pub fn on_disk(&self, absence: &'static str) -> Observation {
        // Not kept, since Windows cannot delete an open database.
        let session = Session::new(self.project.clone(), Sweeping::Never, Default::default());
        Observation { status: Status::of(&session), management: None, absence: Some(absence) }
    }

    pub fn read(&self) -> Observation {
        self.ask().unwrap_or_else(|absence| self.on_disk(absence))
    }

    fn ask(&self) -> Result<Observation, &'static str> {
        let folder = &self.project.folder;
        let own = std::fs::read(folder.certificate_and_key().0)
            .ok()
            .and_then(|pem| Certificate::from_pem(&pem).ok());
        let roots =
            own.map_or(RootCerts::WebPki, |certificate| RootCerts::new_with_certs(&[certificate]));
        // The token must go to this URL only.
        let config = ureq::Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .timeout_global(Some(Duration::from_secs(2)));
        let agent =
            config.tls_config(TlsConfig::builder().root_certs(roots).build()).build().new_agent();
        let request = agent.get(&self.url);
        let text = match self
            .token
            .iter()
            .fold(request, |request, token| request.header("x-api-key", token))
            .call()
        {
            Ok(mut response) => response.body_mut().read_to_string().unwrap_or_default(),
            Err(ureq::Error::StatusCode(401 | 403)) => return Err("refused"),
            Err(_) => return Err("off"),
        };
        let reading: Observation = serde_json::from_str(&text).map_err(|_| "unknown")?;
        (reading.status.project.index_root == folder.path())
            .then_some(reading)
            .ok_or("other project")
    }
}
