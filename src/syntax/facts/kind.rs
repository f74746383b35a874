//! What a declaration declares, and whether it has a body.

use serde::{Deserialize, Serialize};
use strum::{EnumString, FromRepr, IntoStaticStr, VariantArray};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    EnumString,
    FromRepr,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[repr(u8)]
pub enum Kind {
    Namespace,
    Class,
    Struct,
    Union,
    Enum,
    ClassDeclaration,
    StructDeclaration,
    UnionDeclaration,
    EnumDeclaration,
    Function,
    Method,
    Constructor,
    Destructor,
    Operator,
    FunctionDeclaration,
    MethodDeclaration,
    ConstructorDeclaration,
    DestructorDeclaration,
    OperatorDeclaration,
    Test,
    TypeAlias,
    TypeAliasTemplate,
    TypedefDeclaration,
    NamespaceAlias,
    Macro,
    Field,
    GlobalVariable,
    Enumerator,
    VariableTemplate,
    Concept,
}

impl Kind {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn is_data(self) -> bool {
        use Kind::*;
        matches!(self, Field | GlobalVariable | Enumerator | VariableTemplate | Concept)
    }

    pub fn is_class(self) -> bool {
        matches!(self, Kind::Class | Kind::Struct | Kind::Union)
    }

    pub fn is_forward_declaration(self) -> bool {
        use Kind::*;
        matches!(self, ClassDeclaration | StructDeclaration | UnionDeclaration | EnumDeclaration)
    }

    /// Whether it is a class or an enum, defined or not.
    pub fn is_class_or_enum(self) -> bool {
        self.without_body().is_forward_declaration()
    }

    /// Whether it has braces with declarations in them.
    pub fn has_members(self) -> bool {
        self.is_class() || matches!(self, Kind::Namespace | Kind::Enum)
    }

    pub fn is_alias(self) -> bool {
        matches!(self, Kind::TypeAlias | Kind::TypeAliasTemplate | Kind::TypedefDeclaration)
    }

    pub fn is_callable(self) -> bool {
        self.without_body().is_prototype() || self == Kind::Test
    }

    /// Whether it is a function without a body.
    pub fn is_prototype(self) -> bool {
        use Kind::*;
        matches!(
            self,
            FunctionDeclaration
                | MethodDeclaration
                | ConstructorDeclaration
                | DestructorDeclaration
                | OperatorDeclaration
        )
    }

    /// A function with a body.
    pub fn is_function_definition(self) -> bool {
        self.is_callable() && self.without_body() != self || self == Kind::Test
    }

    /// The kind of the same thing when it is only declared.
    pub fn without_body(self) -> Kind {
        match self {
            Kind::Class => Kind::ClassDeclaration,
            Kind::Struct => Kind::StructDeclaration,
            Kind::Union => Kind::UnionDeclaration,
            Kind::Enum => Kind::EnumDeclaration,
            Kind::Function => Kind::FunctionDeclaration,
            Kind::Method => Kind::MethodDeclaration,
            Kind::Constructor => Kind::ConstructorDeclaration,
            Kind::Destructor => Kind::DestructorDeclaration,
            Kind::Operator => Kind::OperatorDeclaration,
            other => other,
        }
    }
}
