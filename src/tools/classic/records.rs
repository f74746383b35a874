//! The records that many replies share.

use serde::Serialize;

use crate::navigate::{Entity, MatchKind};
use crate::project::RelativePath;
use crate::store::{EntityId, FileRow};
use crate::syntax::facts::{
    Declaration, Facts, Initializer, Kind, Lines, ScopeKind, Storage, qualify,
};

/// A declaration with what a record says of its file.
#[derive(Clone, Copy)]
pub struct RecordSubject<'a> {
    pub file: &'a FileRow,
    pub file_id: &'a str,
    pub scope: &'a str,
    pub declaration: &'a Declaration,
}

impl<'a> From<&'a Entity> for RecordSubject<'a> {
    fn from(entity: &'a Entity) -> Self {
        Self {
            file: &entity.outline.file,
            file_id: &entity.outline.file_id,
            scope: entity.container(),
            declaration: entity,
        }
    }
}

/// A symbol's id and type, or data's id and kind.
#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Identity {
    Symbol { symbol_id: EntityId, r#type: Kind },
    Data { data_id: EntityId, declaration_kind: Kind },
}

impl Identity {
    pub fn of(RecordSubject { file, scope, declaration, .. }: RecordSubject) -> Self {
        let (id, kind) = (EntityId::of(file.key, &file.path, scope, declaration), declaration.kind);
        if kind.is_data() {
            Self::Data { data_id: id, declaration_kind: kind }
        } else {
            Self::Symbol { symbol_id: id, r#type: kind }
        }
    }
}

/// The contract's Symbol or Data.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Record<'a> {
    #[serde(flatten)]
    identity: Identity,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relative_path: Option<&'a RelativePath>,
    #[serde(flatten)]
    name: OwnName<'a>,
    qualified_name: String,
    container: Option<&'a str>,
    #[serde(flatten)]
    lines: Lines,
    signature: &'a str,
    #[serde(flatten)]
    data: Option<DataKeys<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    made_by: Option<&'a str>,
    /// Not every definition of that macro makes it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    made_conditionally: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    external: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub match_kind: Option<MatchKind>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum OwnName<'a> {
    ShortName(&'a str),
    Name(&'a str),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DataKeys<'a> {
    scope_kind: ScopeKind,
    type_text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    storage: Option<&'a [Storage]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    initializer_kind: Option<Initializer>,
}

impl<'a> DataKeys<'a> {
    pub fn of(declaration: &'a Declaration, is_compact: bool) -> Option<Self> {
        declaration.data.as_ref().map(|data| Self {
            scope_kind: data.scope_kind,
            type_text: &data.type_text,
            storage: (!is_compact).then_some(&data.storage),
            initializer_kind: (!is_compact).then_some(data.initializer_kind),
        })
    }
}

/// At global scope a symbol's container is null, and data's is empty.
pub fn container<'a>(scope: &'a str, declaration: &Declaration) -> Option<&'a str> {
    Some(scope).filter(|scope| !scope.is_empty() || declaration.kind.is_data())
}

impl<'a> Record<'a> {
    pub fn new(subject: impl Into<RecordSubject<'a>>, is_compact: bool) -> Self {
        let subject = subject.into();
        let RecordSubject { file, file_id, scope, declaration } = subject;
        Self {
            identity: Identity::of(subject),
            file_id: (!is_compact).then_some(file_id),
            relative_path: Some(&file.path),
            name: if declaration.kind.is_data() {
                OwnName::Name(&declaration.name)
            } else {
                OwnName::ShortName(&declaration.name)
            },
            qualified_name: qualify(scope, &declaration.name).into_owned(),
            container: container(scope, declaration),
            lines: declaration.lines,
            signature: &declaration.signature,
            data: DataKeys::of(declaration, is_compact),
            made_by: declaration.made().map(|it| it.macro_name()),
            made_conditionally: declaration.made().is_some_and(|it| it.is_conditional),
            external: file.path.is_in_further_root(),
            match_kind: None,
        }
    }

    pub fn matching(self, fit: MatchKind) -> Self {
        Self { match_kind: Some(fit), ..self }
    }

    /// The graph's records have an empty container at global scope.
    pub fn with_container(self) -> Self {
        Self { container: self.container.or(Some("")), ..self }
    }
}

/// One full record, minified.
pub fn record_json(
    file: &FileRow,
    file_id: &str,
    facts: &Facts,
    declaration: &Declaration,
) -> serde_json::Result<Vec<u8>> {
    serde_json::to_vec(&Record::new(
        RecordSubject { file, file_id, scope: facts.scope_of(declaration), declaration },
        false,
    ))
}

pub fn sort_name(declaration: &Declaration) -> &'static str {
    if declaration.kind.is_data() { "data" } else { "symbol" }
}
