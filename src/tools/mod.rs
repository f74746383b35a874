//! The tables of tools, which feed the listing and the dispatch. Knows no transport.

mod capabilities;
mod classic;
pub mod lean;
mod offer;
mod parameters;
mod reply;

use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;
use serde_json::{Map, Value};

pub use capabilities::Capabilities;
pub use classic::{FileDocument, record_json};
pub use offer::{Toolset, has_optional_tools};
pub use parameters::{Form, Parameter};

use crate::index::Session;
use crate::navigate::View;
use lean::Answer;
use parameters::Arguments;
use reply::Reply;

pub struct Tool<R = Reply> {
    pub name: &'static str,
    pub description: &'static str,
    /// In groups, so that tools can share some.
    parameters: &'static [&'static [Parameter]],
    run: fn(&View, &Arguments) -> Result<R>,
}

/// A tool of either set, as a server sees it.
pub trait AnyTool: Sync {
    fn name(&self) -> &'static str;
    fn description(&self) -> &'static str;
    fn input_schema(&self) -> Map<String, Value>;
    /// An argument for which the whole request is invalid.
    fn refused_argument(&self, arguments: &Map<String, Value>) -> Option<&'static str>;
    fn call(&self, session: &Arc<Session>, arguments: &Map<String, Value>) -> Outcome;
}

pub struct Outcome {
    /// The answer, then any notes on what it lacks.
    pub texts: Vec<String>,
    pub is_error: bool,
    /// Absent only when there is no index to speak of.
    pub fingerprint: Option<String>,
}

/// What a tool gives.
trait Rendered {
    /// The text items, and whether they tell of a failure.
    fn texts(self, arguments: &Arguments, staleness: Option<String>) -> (Vec<String>, bool);

    /// A message may quote the caller at any length.
    fn bounded(message: &str) -> String;
}

impl Rendered for Reply {
    fn texts(self, arguments: &Arguments, staleness: Option<String>) -> (Vec<String>, bool) {
        let is_error = self.is_error;
        (self.render(arguments).into_iter().chain(staleness).collect(), is_error)
    }

    fn bounded(message: &str) -> String {
        reply::cut_line(message).into()
    }
}

impl Rendered for Answer {
    fn texts(self, arguments: &Arguments, staleness: Option<String>) -> (Vec<String>, bool) {
        (vec![self.sheet(arguments, staleness).text()], false)
    }

    fn bounded(message: &str) -> String {
        lean::shortened(message)
    }
}

impl<R> Tool<R> {
    pub fn parameters(&self) -> impl Iterator<Item = &'static Parameter> + use<R> {
        self.parameters.iter().copied().flatten()
    }

    fn answer<T>(
        &self,
        view: &View,
        arguments: &Map<String, Value>,
        render: impl Fn(R, &Arguments, Option<String>) -> T,
    ) -> Result<T> {
        let arguments = Arguments::parse(self.parameters, arguments)?;
        Ok(render(
            (self.run)(view, &arguments)?,
            &arguments,
            view.unchecked_since.map(staleness_note),
        ))
    }
}

impl Tool<Answer> {
    /// For a caller that shows the answer itself.
    pub fn ask(
        &self,
        session: &Arc<Session>,
        arguments: &Map<String, Value>,
    ) -> Result<lean::Sheet> {
        View::ask(session, |view| self.answer(view, arguments, Answer::sheet))
    }
}

impl<R: Rendered> AnyTool for Tool<R> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn description(&self) -> &'static str {
        self.description
    }

    fn input_schema(&self) -> Map<String, Value> {
        parameters::schema(self.parameters)
    }

    fn refused_argument(&self, arguments: &Map<String, Value>) -> Option<&'static str> {
        self.parameters()
            .filter_map(Parameter::refused_name)
            .find(|name| arguments.contains_key(*name))
    }

    fn call(&self, session: &Arc<Session>, arguments: &Map<String, Value>) -> Outcome {
        let answer = |view: &View| {
            let (texts, is_error) = match self.answer(view, arguments, R::texts) {
                Ok(reply) => reply,
                // The session rebuilds a damaged index and asks again.
                Err(error) if error.is::<crate::store::StoreError>() => return Err(error),
                Err(error) => {
                    let text = R::bounded(&format!("{error:#}"));
                    (
                        std::iter::once(text)
                            .chain(view.unchecked_since.map(staleness_note))
                            .collect(),
                        true,
                    )
                }
            };
            Ok(Outcome { texts, is_error, fingerprint: Some(view.fingerprint()) })
        };
        View::ask(session, answer).unwrap_or_else(|error| Outcome {
            texts: vec![format!("{error:#}")],
            is_error: true,
            fingerprint: None,
        })
    }
}

fn staleness_note(last_check: Option<SystemTime>) -> String {
    let when = match last_check.and_then(|time| time.elapsed().ok()).map(|age| age.as_secs()) {
        Some(seconds @ ..120) => format!("{seconds} s ago"),
        Some(seconds @ ..7200) => format!("{} minutes ago", seconds / 60),
        Some(seconds) => format!("{} hours ago", seconds / 3600),
        None => "at an unknown time".into(),
    };
    format!(
        "The files in this reply are current. The rest of the tree was last checked {when}, so newer code may be missing."
    )
}
