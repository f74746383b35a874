//! A declaration's specifiers and place, one bit each.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

/// The seven commonest come first, since they then take one byte. Each specifier is spelled as in a skeleton.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Flag {
    /// It is a member, declared between the braces of its class.
    InClass,
    /// Its name has a scope written before it.
    Qualified,
    InUnnamedNamespace,
    Private,
    Const,
    Override,
    Static,
    Protected,
    Virtual,
    Explicit,
    Final,
    /// It has `&&` after its parameters.
    Rvalue,
    /// It ends in `= 0`.
    Pure,
    Default,
    Delete,
    /// It is a friend function, defined in the class that befriends it.
    Friend,
    /// It is an `enum class`.
    Scoped,
    /// It is a template, or has a `requires` clause, and may drop out of an overload set for reasons that syntax does not show.
    Constrained,
    /// A framework runs this method as a test, though it is declared like any other.
    Test,
    /// It is a framework's property, which C++ code cannot name.
    Property,
    /// It is declared under one of Qt's labels for slots.
    Slot,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flags(u32);

impl Flags {
    pub fn has(self, flag: Flag) -> bool {
        self.0 & 1 << flag as u32 != 0
    }

    pub fn insert(&mut self, flag: Flag) {
        self.0 |= 1 << flag as u32;
    }

    pub fn insert_if(&mut self, flag: Flag, holds: bool) {
        self.0 |= u32::from(holds) << flag as u32;
    }

    pub fn iter(self) -> impl Iterator<Item = Flag> {
        Flag::VARIANTS.iter().copied().filter(move |flag| self.has(*flag))
    }
}

impl FromIterator<Flag> for Flags {
    fn from_iter<I: IntoIterator<Item = Flag>>(flags: I) -> Self {
        Self(flags.into_iter().fold(0, |bits, flag| bits | 1 << flag as u32))
    }
}
