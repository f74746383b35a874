//! Chooses among functions of one name, and only where one is best whatever the unknowns are.

use super::fingerprint::Fingerprint;
use super::fit::{Fit, FitRank};
use super::signatures::have_same_parameters;
use super::types::{Base, Found, Type};
use super::unit::TranslationUnit;
use crate::syntax::written::{Core, ReferenceKind, WrittenType};

/// Generated code has more, and choosing takes quadratic time.
pub const MOST_OVERLOADS: usize = 300;
/// A choice among so many is made sooner than it is recalled.
const FEW_OVERLOADS: usize = 2;

#[derive(Clone, Default)]
pub struct CallArguments {
    pub types: Vec<Type>,
    /// There may be more or fewer: one is a pack or a macro.
    pub is_open: bool,
    /// Given in `<>`.
    pub template: Option<Vec<Type>>,
    pub object: Option<Type>,
}

#[derive(Clone)]
pub enum OverloadChoice {
    One(Found),
    /// Those that may fit, or all if none seems to.
    Several {
        found: Vec<Found>,
        is_viable: bool,
    },
}

impl OverloadChoice {
    pub fn into_found(self) -> Vec<Found> {
        match self {
            Self::One(found) => vec![found],
            Self::Several { found, .. } => found,
        }
    }
}

struct Candidate {
    found: Found,
    fits: Vec<Fit>,
    parameters: Vec<Type>,
}

impl TranslationUnit<'_> {
    pub(super) fn overload(
        &self,
        mut found: Vec<Found>,
        arguments: &CallArguments,
    ) -> OverloadChoice {
        found.retain(|it| it.decl.kind.is_callable());
        if found.len() > MOST_OVERLOADS {
            return OverloadChoice::Several { found, is_viable: true };
        } else if found.len() <= FEW_OVERLOADS {
            return self.best_of(found, arguments);
        }
        let mut question = Fingerprint::of(());
        question.call(&found, arguments);
        self.recall(&self.remembered.choices, &question, || self.best_of(found, arguments))
    }

    fn best_of(&self, found: Vec<Found>, arguments: &CallArguments) -> OverloadChoice {
        let all = self.distinct(found);
        let mut counted = all.clone();
        counted.retain(|Found { decl, .. }| {
            (arguments.is_open || decl.head.takes(arguments.types.len()))
                && (arguments.template.is_none()
                    || !decl.head.template.is_empty()
                    || decl.head.is_specialisation)
        });
        // A free function may have overloads in a library, which a method cannot.
        if counted.len() == 1
            && counted[0].scope.class().is_some()
            && !counted[0].decl.name.starts_with("operator")
        {
            return OverloadChoice::One(counted.remove(0));
        }
        let mut viable: Vec<_> =
            counted.iter().filter_map(|it| self.candidate(it, arguments)).collect();
        let beats_all = |at: &usize| {
            (0..viable.len())
                .all(|other| other == *at || beats(&viable[*at], &viable[other], arguments))
        };
        match (0..viable.len()).find(beats_all) {
            Some(best) => OverloadChoice::One(viable.swap_remove(best).found),
            None if viable.is_empty() => OverloadChoice::Several {
                found: if counted.is_empty() { all } else { counted },
                is_viable: false,
            },
            None => OverloadChoice::Several {
                found: viable.into_iter().map(|it| it.found).collect(),
                is_viable: true,
            },
        }
    }

    /// One declaration of each function: the one with the defaults. Specialisations take no part.
    pub(super) fn distinct(&self, found: Vec<Found>) -> Vec<Found> {
        if found.len() <= FEW_OVERLOADS {
            return self.compared(found);
        }
        let mut question = Fingerprint::of(());
        question.found(&found);
        self.recall(&self.remembered.overloads, &question, || self.compared(found).into()).to_vec()
    }

    fn compared(&self, mut found: Vec<Found>) -> Vec<Found> {
        if found.iter().any(|it| !it.decl.head.is_specialisation) {
            found.retain(|it| !it.decl.head.is_specialisation);
        }
        found.sort_by_key(|it| it.decl.head.required());
        let mut distinct: Vec<Found> = Vec::new();
        for next in found {
            let is_same = |known: &Found| match (known.scope.class(), next.scope.class()) {
                // What a class declares hides the same from a base, despite `using`.
                (Some(ours), Some(theirs)) if ours.name != theirs.name => {
                    have_same_parameters(&known.decl, &next.decl)
                        && self.ancestry(ours).iter().any(|(_, it)| it.name == theirs.name)
                }
                // No call could tell these apart, even if they are different symbols.
                _ if have_same_parameters(&known.decl, &next.decl) => {
                    known.scope.name() == next.scope.name()
                        && self.have_same_signature(known, &next)
                }
                _ => {
                    known.decl.is_definition() != next.decl.is_definition()
                        && self.catalog.is_same_symbol(&known.decl, &next.decl)
                }
            };
            if !distinct.iter().any(is_same) {
                distinct.push(next);
            }
        }
        distinct
    }

    fn candidate(&self, found: &Found, arguments: &CallArguments) -> Option<Candidate> {
        let head = &found.decl.head;
        if found.scope.class().is_some()
            && !head.is_static
            && let Some(object) = &arguments.object
            && (object.is_const && !head.is_const || head.needs_temporary && !object.is_temporary)
        {
            return None;
        }
        let given = arguments.template.as_deref().unwrap_or_default();
        let context = self.deduced(found, arguments);
        let (mut fits, mut parameters) = (Vec::new(), Vec::new());
        // A pack or a macro among the arguments hides which parameter each is for.
        let placed = if arguments.is_open { &[][..] } else { &arguments.types };
        for (index, argument) in placed.iter().enumerate() {
            let Some(parameter) = head.parameters.get(index).filter(|it| !it.is_pack) else {
                fits.push(if head.template.is_empty() {
                    Fit::at_best(FitRank::Ellipsis)
                } else {
                    Fit { best: FitRank::Exact, worst: FitRank::Adjusted }
                });
                parameters.push(Type::default());
                continue;
            };
            let (written, wanted) =
                (&parameter.written, self.type_of(&parameter.written, &context));
            if let Base::List(items) = &argument.base {
                fits.push(Some(self.fit_of_list(items, &wanted)).filter(|fit| fit.is_possible())?);
                parameters.push(wanted);
                continue;
            }
            let is_deduced = written.core == Core::Auto
                || template_index(found, written).is_some_and(|at| at >= given.len());
            let fit = match () {
                _ if !is_deduced => self.fit(argument, &wanted, written.reference),
                _ if written.pointers == 1
                    && matches!(&argument.base, Base::Function(it) if it.first().is_some_and(|result| !result.is_unknown())) =>
                {
                    FitRank::Exact.into()
                }
                _ if written.pointers > argument.pointers => {
                    if argument.is_opaque() {
                        Fit::UNKNOWN
                    } else {
                        FitRank::Impossible.into()
                    }
                }
                _ if written.reference == Some(ReferenceKind::Lvalue)
                    && !written.is_const
                    && argument.is_temporary
                    && !argument.is_const =>
                {
                    FitRank::Impossible.into()
                }
                _ if argument.is_unknown() && written.is_const => {
                    Fit { best: FitRank::Exact, worst: FitRank::Adjusted }
                }
                _ if written.is_const && (!argument.is_const || argument.is_temporary) => {
                    FitRank::Adjusted.into()
                }
                _ => FitRank::Exact.into(),
            };
            fits.push(Some(fit).filter(|fit| fit.is_possible())?);
            parameters.push(wanted);
        }
        Some(Candidate { found: found.clone(), fits, parameters })
    }

    /// Whether it may take the arguments without a user's conversion, of which one call allows no second.
    pub(super) fn may_take(&self, found: &Found, arguments: &CallArguments) -> bool {
        self.candidate(found, arguments)
            .is_some_and(|it| it.fits.iter().all(|fit| fit.best < FitRank::UserDefined))
    }

    /// Whether a free operator fits its right operand better than a member does.
    pub(super) fn is_better_than_member(
        &self,
        free: (&Found, &CallArguments),
        member: (&Found, &CallArguments),
    ) -> bool {
        let last_fit = |(found, arguments)| self.candidate(found, arguments)?.fits.pop();
        last_fit(free)
            .zip(last_fit(member))
            .is_some_and(|(free, member)| free.worst.max(FitRank::Adjusted) < member.best)
    }

    pub(super) fn result_of(&self, found: &Found, arguments: &CallArguments) -> Type {
        self.result_in(&found.decl, &self.deduced(found, arguments))
    }
}

/// Which of the function's template parameters `written` is, if it is one.
fn template_index(found: &Found, written: &WrittenType) -> Option<usize> {
    let name = written.path().filter(|path| !path.is_qualified())?.last();
    found.decl.head.template.iter().position(|parameter| parameter.name.as_deref() == Some(name))
}

/// Whether `ours` is the better function wherever both can be called.
fn beats(ours: &Candidate, theirs: &Candidate, arguments: &CallArguments) -> bool {
    let (our, their) = (&ours.found.decl.head, &theirs.found.decl.head);
    if arguments.is_open || our.is_constrained {
        return false;
    }
    let (mut is_better, mut is_narrower) = (false, false);
    for (index, (a, b)) in ours.fits.iter().zip(&theirs.fits).enumerate() {
        let written = [our, their].map(|head| head.parameters.get(index).map(|it| &it.written));
        let is_alike = written[0] == written[1]
            || ours.parameters[index].is_same(&theirs.parameters[index]) == Some(true)
                && ours.parameters[index].is_const == theirs.parameters[index].is_const
                && written[0].map(|it| it.reference) == written[1].map(|it| it.reference);
        if is_alike && a == b {
            continue;
        }
        // `const T&` is as good as a copy, and worse only than a closer reference or pointer.
        let is_copy = |written: Option<&WrittenType>| {
            written.is_some_and(|it| it.reference.is_none() && it.pointers == 0)
        };
        let level = |rank: FitRank| {
            if rank == FitRank::Adjusted && written.into_iter().any(is_copy) {
                FitRank::Exact
            } else {
                rank
            }
        };
        if level(a.worst) > level(b.best) || a.worst == FitRank::Impossible {
            return false;
        }
        is_better |= level(a.worst) < level(b.best);
        let is_generic = |candidate: &Candidate, written: Option<&WrittenType>| {
            written.is_none_or(|it| {
                template_index(&candidate.found, it).is_some() || it.core == Core::Unknown
            })
        };
        let pointers = written.map(|it| it.map_or(0, |it| it.pointers));
        is_narrower |= is_generic(theirs, written[1])
            && (!is_generic(ours, written[0]) || pointers[0] > pointers[1]);
    }
    let is_mutable = arguments.object.as_ref().is_some_and(|object| !object.is_const);
    is_better
        || is_mutable && !our.is_const && their.is_const
        || our.is_const == their.is_const
            && (our.needs_temporary && !their.needs_temporary
                || our.template.is_empty() && !their.template.is_empty()
                || is_narrower
                || !our.is_open && their.is_open && !their.template.is_empty())
}
