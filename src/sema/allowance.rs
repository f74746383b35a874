//! How far a lookup may go. Recursive templates and aliases would otherwise never end.

use std::cell::Cell;

/// Lookups for one expression.
const STEPS: u32 = 20_000;
const DEEPEST: u32 = 48;
/// A result of `auto` or `decltype`, or a factory, may lead to another so many times.
const MOST_OPEN_BODIES: u32 = 3;

#[derive(Default)]
pub(super) struct Allowance {
    steps_taken: Cell<u32>,
    depth: Cell<u32>,
    open_bodies: Cell<u32>,
    /// How often a lookup has been cut short.
    cuts: Cell<usize>,
}

/// How much of the allowance was gone when a lookup started that was then cut short.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    depth: u32,
    /// Only if the steps ran out.
    steps_taken: Option<u32>,
}

impl Allowance {
    pub fn open_bodies(&self) -> u32 {
        self.open_bodies.get()
    }

    /// Looks into another function's body, unless too many are being read already.
    pub fn in_other_body<T: Default>(&self, look: impl FnOnce() -> T) -> T {
        let open = self.open_bodies.get();
        if open >= MOST_OPEN_BODIES {
            self.note_cut();
            return T::default();
        }
        self.open_bodies.set(open + 1);
        let result = look();
        self.open_bodies.set(open);
        result
    }

    /// Runs one step of a lookup, unless the lookup has gone too far.
    pub fn step<T>(&self, step: impl FnOnce() -> Option<T>) -> Option<T> {
        let depth = self.depth.get();
        if depth >= DEEPEST || self.is_spent() {
            self.note_cut();
            return None;
        }
        self.steps_taken.update(|taken| taken + 1);
        self.depth.set(depth + 1);
        let result = step();
        self.depth.set(depth);
        if depth == 0 {
            self.steps_taken.set(0);
        }
        result
    }

    /// What `look` gives, and whether it was cut short.
    pub fn watch<T>(&self, look: impl FnOnce() -> T) -> (T, Option<Cut>) {
        let (cuts, depth, steps_taken) =
            (self.cuts.get(), self.depth.get(), self.steps_taken.get());
        let result = look();
        let cut = Cut { depth, steps_taken: self.is_spent().then_some(steps_taken) };
        (result, (cuts != self.cuts.get()).then_some(cut))
    }

    /// Whether the same lookup would get no further now. If so, it counts as made.
    pub fn repeats(&self, cut: Cut) -> bool {
        let has_no_more_steps = cut.steps_taken.is_none_or(|then| then <= self.steps_taken.get());
        let repeats = cut.depth <= self.depth.get() && has_no_more_steps;
        if repeats {
            self.note_cut();
            if cut.steps_taken.is_some() {
                self.steps_taken.set(STEPS);
            }
        }
        repeats
    }

    fn is_spent(&self) -> bool {
        self.steps_taken.get() >= STEPS
    }

    fn note_cut(&self) {
        self.cuts.update(|cuts| cuts + 1);
    }
}
