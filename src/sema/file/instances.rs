//! The instantiations that a template's name makes in one file.

use std::ops::Range;
use std::rc::Rc;

use super::FileClassifier;
use crate::sema::catalog::Decl;
use crate::sema::instances::{Callees, Instance, Instances};
use crate::sema::names::Surroundings;
use crate::sema::referent::Referent;
use crate::sema::types::{Base, Meaning, Naming, Scope, Type};
use crate::syntax::lex::Zone;

impl FileClassifier<'_> {
    /// The instances of `template` that its name at these offsets makes.
    pub(in crate::sema) fn instances_at(
        &self,
        offsets: &[usize],
        template: &Rc<Decl>,
    ) -> Instances {
        let mut instances = Instances::default();
        self.visit(&self.words_in_code(offsets, &template.name), |word, code| {
            instances.add(match code {
                _ if self.declared_at(word).is_some() => Instances::default(),
                _ if self.zone(word) == Zone::Definition => Instances::unknown(),
                Some(code) if template.kind.is_callable() => {
                    code.site_at(code.own_offset(word)).map_or_else(Instances::unknown, |site| {
                        code.resolver.instances_called(site, template)
                    })
                }
                Some(code) => self.class_instance(code.name_at(code.own_offset(word)), template),
                None if template.kind.is_callable() => Instances::unknown(),
                None => {
                    let (tokens, statement, head) = self.head_at(word);
                    let enclosing = self.enclosing(statement, word);
                    self.class_instance(
                        self.place_in_head(word, tokens, enclosing.as_ref(), head.as_ref()),
                        template,
                    )
                }
            })
        });
        instances
    }

    /// What a function's name calls at these offsets.
    pub(in crate::sema) fn callees_at(&self, offsets: &[usize], name: &str) -> Callees {
        let mut callees = Callees::default();
        self.visit(&self.words_in_code(offsets, name), |word, code| {
            let callee = code.filter(|_| self.zone(word) == Zone::Code).and_then(|it| {
                Some(it.resolver.callee(it.site_at(it.own_offset(word))?.expression))
            });
            match callee {
                _ if self.declared_at(word).is_some() => {}
                Some(Referent::Resolved(found)) => callees.resolved.push((word.start, found.decl)),
                Some(Referent::Library) => {}
                _ => callees.has_unknown = true,
            }
        });
        callees
    }

    fn words_in_code(&self, offsets: &[usize], name: &str) -> Vec<Range<usize>> {
        let words = offsets.iter().map(|&at| at..at + name.len());
        words.filter(|word| matches!(self.zone(word), Zone::Code | Zone::Definition)).collect()
    }

    fn class_instance(&self, place: Option<Surroundings>, template: &Rc<Decl>) -> Instances {
        let Some(Surroundings { name, context, .. }) = place else { return Instances::unknown() };
        let is_inside = |scope: Scope| scope.class().is_some_and(|it| it.decl.is(template));
        let is_own_member = context.scope.outwards().any(is_inside)
            || context.owner.is_some_and(|it| it.container() == template.qualified_name());
        match self.unit.meaning(&name.path, &context, true) {
            // Its own members name it with its own parameters.
            Meaning::Type(named, _)
                if is_own_member && named.template_arguments().iter().all(Type::is_unknown) =>
            {
                Instances::default()
            }
            Meaning::Type(named, Naming::Declaration(_)) => match named.base {
                Base::Class(class) if !class.decl.is(template) => Instances::default(),
                Base::Class(class) if !class.arguments.is_empty() => {
                    let instance = Instance {
                        file: self.outline.clone(),
                        scope: Scope::Class(class),
                        arguments: Vec::new(),
                    };
                    Instances { all: vec![instance], is_open: false }
                }
                _ => Instances::unknown(),
            },
            _ => Instances::unknown(),
        }
    }
}
