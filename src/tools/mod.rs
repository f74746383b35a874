//! The tables of tools, which feed the listing and the dispatch. Knows no transport.

mod capabilities;
mod caveats;
mod classic;
mod gaps;
pub mod lean;
mod offer;
mod parameters;
mod reply;
mod routing;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub use capabilities::Capabilities;
pub use classic::{FileDocument, record_json};
pub use offer::{Toolset, has_optional_tools};
pub use parameters::{Form, Parameter};

use crate::base::cancel::Cancelled;
use crate::index::{Answered, Sessions};
use crate::navigate::View;
use crate::store::StoreError;
use lean::{Answer, Budget};
use parameters::Arguments;
use reply::{Packing, Reply};
use routing::Route;

pub struct Tool<R: 'static = Reply> {
    pub name: &'static str,
    pub description: &'static str,
    /// In groups, so that tools can share some.
    parameters: &'static [&'static [Parameter]],
    run: &'static dyn Run<R>,
}

/// A tool's function, which takes its arguments as the struct `A`.
struct Typed<A, R>(fn(&View, &A) -> Result<R>);

/// Hides the type of the arguments, so that one table can hold all tools.
trait Run<R>: Sync {
    fn call(&self, view: &View, arguments: &Arguments) -> Result<R>;

    #[cfg(test)]
    fn check_fit(&self, groups: &'static [&'static [Parameter]]) -> Result<()>;
}

// `Serialize` is how the test learns the names of the fields.
impl<A: DeserializeOwned + Serialize, R> Run<R> for Typed<A, R> {
    fn call(&self, view: &View, arguments: &Arguments) -> Result<R> {
        self.0(view, &arguments.read()?)
    }

    #[cfg(test)]
    fn check_fit(&self, groups: &'static [&'static [Parameter]]) -> Result<()> {
        parameters::tests::check_fit::<A>(groups)
    }
}

/// A tool of either set, as a server sees it.
pub trait AnyTool: Sync {
    fn name(&self) -> &'static str;
    fn description(&self) -> &'static str;
    fn input_schema(&self) -> Map<String, Value>;
    /// An argument for which the whole request is invalid.
    fn refused_argument(&self, arguments: &Map<String, Value>) -> Option<&'static str>;
    /// Whether a client that hides tools behind a search should load this one at once.
    fn is_always_loaded(&self) -> bool;
    fn call(&self, sessions: &Sessions, arguments: &Map<String, Value>) -> Outcome;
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
    /// The arguments that shape the text, which all tools of a set share.
    type Options: DeserializeOwned;

    /// The lean tools are few and small; the classic ones would fill a prompt.
    const IS_ALWAYS_LOADED: bool;

    /// Whether it says that there is nothing.
    fn is_miss(&self) -> bool;

    /// The text items, and whether they tell of a failure.
    fn texts(self, options: Self::Options, notes: Vec<String>) -> (Vec<String>, bool);

    /// A message may quote the caller at any length.
    fn bounded(message: &str) -> String;
}

impl Rendered for Reply {
    type Options = Packing;

    const IS_ALWAYS_LOADED: bool = false;

    fn is_miss(&self) -> bool {
        self.is_error || self.lists_nothing()
    }

    fn texts(self, packing: Packing, notes: Vec<String>) -> (Vec<String>, bool) {
        let is_error = self.is_error;
        (self.render(packing).into_iter().chain(notes).collect(), is_error)
    }

    fn bounded(message: &str) -> String {
        reply::cut_line(message).into()
    }
}

impl Rendered for Answer {
    type Options = Budget;

    const IS_ALWAYS_LOADED: bool = true;

    fn is_miss(&self) -> bool {
        self.is_miss
    }

    fn texts(self, budget: Budget, notes: Vec<String>) -> (Vec<String>, bool) {
        (vec![self.sheet(budget, notes).text()], false)
    }

    fn bounded(message: &str) -> String {
        lean::shortened(message)
    }
}

/// What a tool gave, with the notes that any tool's answer may need.
struct Noted<R> {
    result: Result<R>,
    notes: Vec<String>,
    fingerprint: String,
}

impl<R> Tool<R> {
    pub fn parameters(&self) -> impl Iterator<Item = &'static Parameter> + use<R> {
        self.parameters.iter().copied().flatten()
    }

    fn read<'a, Options: DeserializeOwned>(
        &self,
        sessions: &'a Sessions,
        values: &Map<String, Value>,
    ) -> Result<(Route<'a>, Options, Arguments)> {
        let arguments = Arguments::parse(self.parameters, values)?;
        Ok((Route::of(sessions, &arguments, values)?, arguments.read()?, arguments))
    }
}

/// Fails only if there is no index to ask, or the call was cancelled.
fn answer<R: Rendered>(tool: &Tool<R>, route: &Route, arguments: &Arguments) -> Result<Noted<R>> {
    let is_miss = |result: &Result<R>| result.as_ref().map_or(true, R::is_miss);
    let question = |view: &View| {
        let result = match tool.run.call(view, arguments) {
            // The session rebuilds a damaged index and asks again.
            Err(error) if error.is::<StoreError>() || error.is::<Cancelled>() => return Err(error),
            result => result,
        };
        let mut notes = Vec::from_iter(route.note(is_miss(&result), view.summary.counts.files > 0));
        if is_miss(&result) {
            notes.extend(caveats::of_links_leaving_root(&view.links_leaving_root()?));
            notes.extend(view.query_problem());
            notes.extend(view.summary.build_settings.problems());
        }
        Ok(Noted { result, notes, fingerprint: view.fingerprint() })
    };
    let Answered { mut answer, gap } =
        View::ask_surely(&route.session, question, |noted| is_miss(&noted.result))?;
    answer.notes.extend(gap.as_ref().map(caveats::of_gap));
    Ok(answer)
}

impl Tool<Answer> {
    /// For a caller that shows the answer itself.
    pub fn ask(&self, sessions: &Sessions, values: &Map<String, Value>) -> Result<lean::Sheet> {
        let (route, budget, arguments) = self.read(sessions, values)?;
        let Noted { result, notes, .. } = answer(self, &route, &arguments)?;
        Ok(result?.sheet(budget, notes))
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
        parameters::schema(&[self.parameters, &[routing::ROOT]].concat())
    }

    fn refused_argument(&self, arguments: &Map<String, Value>) -> Option<&'static str> {
        self.parameters()
            .filter_map(Parameter::refused_name)
            .find(|name| arguments.contains_key(*name))
    }

    fn is_always_loaded(&self) -> bool {
        R::IS_ALWAYS_LOADED
    }

    fn call(&self, sessions: &Sessions, values: &Map<String, Value>) -> Outcome {
        let failure = |error: anyhow::Error, notes: Vec<String>, fingerprint| Outcome {
            texts: [R::bounded(&format!("{error:#}"))].into_iter().chain(notes).collect(),
            is_error: true,
            fingerprint,
        };
        let (route, options, arguments) = match self.read(sessions, values) {
            Ok(request) => request,
            Err(error) => {
                let fingerprint = View::ask(&sessions.home, |view| Ok(view.fingerprint()));
                return failure(error, Vec::new(), fingerprint.ok());
            }
        };
        match answer(self, &route, &arguments) {
            Ok(Noted { result: Ok(reply), notes, fingerprint }) => {
                let (texts, is_error) = reply.texts(options, notes);
                Outcome { texts, is_error, fingerprint: Some(fingerprint) }
            }
            Ok(Noted { result: Err(error), notes, fingerprint }) => {
                failure(error, notes, Some(fingerprint))
            }
            Err(error) => {
                Outcome { texts: vec![format!("{error:#}")], is_error: true, fingerprint: None }
            }
        }
    }
}
