//! What a name in the source stands for.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Linked, List};
use crate::navigate::{Doubt, Entity, View};
use crate::tools::lean::answer::{Answer, counted};
use crate::tools::lean::subject::choice;

#[derive(Deserialize)]
pub struct Word {
    path: String,
    line: u32,
    /// In characters from 1.
    column: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Meaning {
    /// What the line includes or imports.
    linked: Vec<Linked>,
    /// The id of the definition, if the word certainly means one symbol.
    symbol: Option<String>,
    /// The word is the name in that definition.
    is_definition: bool,
    /// All that it may mean.
    candidates: List,
}

pub fn meaning(view: &View, word: &Word) -> Result<Meaning> {
    let file =
        view.file(&word.path)?.with_context(|| format!("{} is not in the index.", word.path))?;
    // To a rename, the name of a constructor or a destructor is its class's. To a reader it is not.
    let is_named_here = |it: &Entity| {
        let tilde = u32::from(it.name.starts_with('~'));
        it.kind.is_callable()
            && it.made().is_none()
            && (it.name_line(), it.name_offset.column + tilde) == (word.line, word.column)
    };
    let (symbols, doubt, is_declaration) =
        match file.declaration_at(word.line).filter(is_named_here) {
            Some(function) => (vec![view.symbol_of(&function)?], None, true),
            None => view
                .classify(&file, word.line, word.column)?
                .map(|it| (it.symbols, it.doubt, it.is_declaration))
                .unwrap_or_default(),
        };
    // In a macro's body, lookup has found what the name means where the macro is defined.
    let doubt = doubt.filter(|it| Doubt::concerns_name(Some(*it)) && *it != Doubt::InMacro);
    let main = match (&symbols[..], doubt) {
        ([symbol], None) => Some(symbol.main()),
        _ => None,
    };
    let reason = doubt.map(|it| format!(" ({})", it.reason())).unwrap_or_default();
    let candidates = match symbols.len() {
        0 if doubt == Some(Doubt::UnknownReceiver) => {
            Answer::miss("This is a member of an object whose type is not known")
        }
        0 => Answer::miss("This name is a local one, or is not declared in the project"),
        count => Answer {
            rows: symbols.iter().map(|symbol| choice(0, symbol)).collect(),
            ..Answer::new(format!("{}{reason}", counted(count, "possible meaning")))
        },
    };
    Ok(Meaning {
        linked: view.needed_at(&file, word.line)?.into_iter().map(Into::into).collect(),
        symbol: main.map(|it| it.id().to_string()),
        is_definition: is_declaration
            && main.is_some_and(|it| *it.path() == file.file.path && it.name_line() == word.line),
        candidates: candidates.into(),
    })
}
