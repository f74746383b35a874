//! What a file says as a unit of a C++20 module.

use serde::{Deserialize, Serialize};
use strum::{EnumString, FromRepr, IntoStaticStr};

use super::{Lines, Span};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Module {
    pub declaration: Option<ModuleDeclaration>,
    /// The line of `module;`.
    pub global_fragment: Option<u32>,
    /// The line of `module :private;`.
    pub private_fragment: Option<u32>,
    pub imports: Vec<Import>,
    pub exports: Vec<Export>,
}

impl Module {
    pub fn unit_kind(&self) -> UnitKind {
        let Some(declaration) = &self.declaration else { return UnitKind::NonModule };
        match (declaration.exported, declaration.partition.is_some()) {
            (true, false) => UnitKind::ModuleInterface,
            (false, false) => UnitKind::ModuleImplementation,
            (true, true) => UnitKind::ModulePartitionInterface,
            (false, true) => UnitKind::ModulePartitionImplementation,
        }
    }

    pub fn full_name(&self) -> Option<String> {
        let declaration = self.declaration.as_ref()?;
        Some(match &declaration.partition {
            Some(partition) => format!("{}:{partition}", declaration.name),
            None => declaration.name.clone(),
        })
    }

    pub fn fragment_at(&self, line: u32) -> Fragment {
        let reached = |start: Option<u32>| start.is_some_and(|start| line >= start);
        if reached(self.private_fragment) {
            Fragment::PrivateModuleFragment
        } else if reached(self.declaration.as_ref().map(|module| module.lines.start_line)) {
            Fragment::ModulePurview
        } else if reached(self.global_fragment) {
            Fragment::GlobalModuleFragment
        } else {
            Fragment::Unknown
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ModuleDeclaration {
    pub name: String,
    pub partition: Option<String>,
    pub exported: bool,
    pub lines: Lines,
    pub text: String,
    #[serde(skip)]
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, EnumString, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum UnitKind {
    NonModule,
    ModuleInterface,
    ModuleImplementation,
    ModulePartitionInterface,
    ModulePartitionImplementation,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::enum_variant_names, reason = "the names are the contract's")]
pub enum Fragment {
    GlobalModuleFragment,
    ModulePurview,
    PrivateModuleFragment,
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Import {
    pub kind: ImportKind,
    /// As written.
    pub module: String,
    /// With a partition's primary module in front.
    pub resolved: String,
    pub exported: bool,
    pub lines: Lines,
    pub text: String,
    #[serde(skip)]
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, FromRepr)]
#[repr(u8)]
pub enum ImportKind {
    #[serde(rename = "module_import")]
    Module,
    #[serde(rename = "module_partition_import")]
    Partition,
    #[serde(rename = "header_unit_import")]
    HeaderUnit,
    #[serde(rename = "std_import")]
    Std,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Export {
    pub kind: ExportKind,
    pub lines: Lines,
    pub signature: String,
    #[serde(skip)]
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ExportKind {
    #[serde(rename = "export_module_declaration")]
    Module,
    #[serde(rename = "export_import")]
    Import,
    #[serde(rename = "export_namespace")]
    Namespace,
    #[serde(rename = "export_declaration")]
    Declaration,
}
