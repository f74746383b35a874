//! The names through which code can reach a class without spelling it: its aliases and derived classes, and the
//! fields, variables and functions that are declared with any of those. A call that nobody spells stands near one.

use std::collections::BTreeSet;

use anyhow::Result;

use super::finder::Finder;
use crate::navigate::Entity;
use crate::sema::{Decl, TranslationUnit, is_constructor, is_for_other_files};
use crate::syntax::facts::{Kind, is_operator_name, split_scope};
use crate::syntax::text::words::has_word;
use crate::syntax::written::WrittenType;

/// So many names for the type, and so many others, are followed.
const MOST_TYPES: usize = 64;
const MOST_NAMES: usize = 1000;

/// How the sought calls come about, which decides the declarations that can lead to one.
#[derive(Clone, Copy, Default)]
pub struct Ways {
    /// They are made on an object that is at hand, as an operator's and a copy's are.
    pub on_objects: bool,
    /// They convert an argument.
    pub on_arguments: bool,
}

#[derive(Default)]
pub struct Carriers {
    ways: Ways,
    /// The class's own name comes first.
    pub types: Vec<String>,
    pub others: BTreeSet<String>,
    /// The templates outside the project that some declaration gives the type to.
    pub libraries: BTreeSet<String>,
    pub is_cut: bool,
}

impl Carriers {
    /// Whether the head or the code of the declaration may have to do with the class.
    pub fn are_in(&self, owner: &Entity, code: &str) -> bool {
        let is_one =
            |word: &str| self.others.contains(word) || self.types.iter().any(|it| it == word);
        let texts = [code, &owner.signature, owner.container()];
        texts
            .iter()
            .flat_map(|text| text.split(|it: char| !it.is_alphanumeric() && it != '_'))
            .any(is_one)
    }

    fn add_type(&mut self, name: &str) {
        if self.types.len() == MOST_TYPES {
            self.is_cut = true;
        } else if !self.types.iter().any(|it| it == name) {
            self.types.push(name.into());
        }
    }

    fn add_other(&mut self, name: &str) {
        self.is_cut |= self.others.len() == MOST_NAMES;
        if self.others.len() < MOST_NAMES {
            self.others.insert(name.into());
        }
    }
}

impl Finder<'_> {
    /// `near` is a declaration in the file that defines the type.
    pub fn carriers(&mut self, type_names: &[&str], ways: Ways, near: &Decl) -> Result<Carriers> {
        let mut carriers = Carriers { ways, ..Carriers::default() };
        type_names.iter().for_each(|name| carriers.add_type(name));
        let mut next = 0;
        while let Some(name) = carriers.types.get(next).cloned() {
            next += 1;
            let mut paths = self.coverage.mentions(self.catalog.snapshot, &[&name], near.path())?;
            paths.retain(|path| is_for_other_files(near) || path == near.path());
            for outline in paths.iter().filter_map(|path| self.open(path)).collect::<Vec<_>>() {
                for entity in outline.entities().filter(|it| has_word(&it.signature, &name)) {
                    self.add_carrier(&self.catalog.decl(&entity), &name, &mut carriers);
                }
            }
        }
        Ok(carriers)
    }

    fn add_carrier(&self, decl: &Decl, type_name: &str, carriers: &mut Carriers) {
        let class = split_scope(decl.container()).1;
        let is_type = decl.kind.is_alias()
            || decl.kind.is_class() && decl.bases().any(|base| has_word(base, type_name));
        let (ways, written) = (carriers.ways, &decl.head.written);
        let names_it = |written: &WrittenType| written.names().contains(&type_name);
        // Code that reaches a member of the type itself has come by the type already.
        let gives_one = names_it(written) && !carriers.types.iter().any(|it| it == class);
        let holds_one = gives_one
            && decl.kind.is_data()
            && written.pointers == written.bounds
            && written.reference.is_none();
        let takes_one =
            decl.head.parameters.iter().any(|it| it.written.pointers == 0 && names_it(&it.written));
        if is_type {
            carriers.add_type(&decl.name);
        } else if decl.kind == Kind::Enum && decl.name == type_name && !decl.head.is_scoped {
            TranslationUnit::of(self.catalog, decl)
                .enumerators_of(decl)
                .iter()
                .for_each(|it| carriers.add_other(&it.name));
        } else if is_constructor(decl) && ways.on_arguments && takes_one {
            // Whatever is of that class may be built from such an argument.
            carriers.add_type(&decl.name);
        } else if is_operator_name(&decl.name) {
            // Whatever has the operator's class leads to the type.
            if ways.on_objects && gives_one && !class.is_empty() {
                carriers.add_type(class);
            }
        } else if decl.kind == Kind::Macro
            || holds_one
            || ways.on_objects && gives_one
            || ways.on_arguments && takes_one
        {
            carriers.add_other(&decl.name);
            if holds_one && decl.kind == Kind::Field {
                carriers.add_other(class);
            }
        }
        self.note_holders(&decl.head.written, type_name, carriers);
    }

    /// Notes the templates outside the project that `written` gives the type to.
    pub fn note_holders(&self, written: &WrittenType, type_name: &str, carriers: &mut Carriers) {
        let parts = written.path().map_or(&[][..], |path| &path.parts);
        let is_type = |argument: &WrittenType| {
            argument.pointers == 0 && argument.path().is_some_and(|it| it.last() == type_name)
        };
        let holders = parts.iter().filter(|part| part.arguments.iter().flatten().any(is_type));
        carriers.libraries.extend(
            holders.filter(|it| !self.catalog.knows(&it.name)).map(|it| it.name.to_string()),
        );
    }
}
