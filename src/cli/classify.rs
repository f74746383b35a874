//! `cppidx classify`: what lookup makes of one name, for whoever wonders why a use is only possible.

use anyhow::{Context, Result};
use clap::Args;

use super::location::Location;
use super::output;
use crate::index::{Session, Sweeping};
use crate::navigate::{Classification, Doubt, View};
use crate::project::OptionChanges;

#[derive(Args)]
pub struct Classify {
    /// The place of a name, such as src/oven.cc:12:5. Columns count characters from 1
    #[arg(value_name = "PATH:LINE:COLUMN")]
    place: String,
    #[command(flatten)]
    location: Location,
}

impl Classify {
    pub fn run(self) -> Result<()> {
        let (path, line, column) = self.split().context("give the place as PATH:LINE:COLUMN")?;
        let session =
            Session::new(self.location.project(0)?, Sweeping::Patiently, OptionChanges::default());
        let lines = View::ask(&session, |view| {
            let found = view.classify(&view.known_file(path)?, line, column)?;
            found.map(describe).with_context(|| format!("{} is no name in the code", self.place))
        })?;
        lines.iter().try_for_each(output::line)
    }

    fn split(&self) -> Option<(&str, u32, u32)> {
        let (rest, column) = self.place.rsplit_once(':')?;
        let (path, line) = rest.rsplit_once(':')?;
        Some((path, line.parse().ok()?, column.parse().ok()?))
    }
}

fn describe(Classification { symbols, doubt, is_declaration }: Classification) -> Vec<String> {
    let mut lines = vec![match doubt {
        Some(Doubt::UnknownReceiver) if symbols.is_empty() => {
            "A member of an object of unknown type".into()
        }
        _ if symbols.is_empty() => "A local, or not found in the project".into(),
        _ if is_declaration => "Declaration of".into(),
        Some(doubt) => format!("Possible use ({}) of", doubt.reason()),
        None => "Certain use of".into(),
    }];
    for symbol in symbols {
        let places: Vec<_> = symbol
            .declarations
            .iter()
            .map(|it| format!("{}:{}", it.path(), it.name_line()))
            .collect();
        lines.push(format!(" {} {}", symbol.name(), places.join(" ")));
    }
    lines
}
