//! A tool's parameters, declared once for both its schema and the checking of a call.
//!
//! The table checks and normalises a call's values and fills in the defaults. Serde then reads
//! the result into the tool's own struct.

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

/// No name, path or pattern is longer, and each costs memory and time in proportion.
const LONGEST_TEXT: usize = 4096;
/// A pasted log may be long.
const LONGEST_PASTE: usize = 1 << 20;
const LONGEST_LIST: usize = 500;

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: &'static str,
    kind: ValueKind,
    pub help: &'static str,
    pub is_required: bool,
    /// It is not in the schema, and sending it is a protocol error.
    is_refused: bool,
    /// The schema gives the default, but the tool is told when the argument was left out.
    is_unfilled: bool,
    /// In bytes, for a text.
    longest: usize,
    paths: Option<Paths>,
}

/// Whose paths a text may hold. An absolute one says which work tree is meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Paths {
    /// The project's, one to a line or between commas.
    Own,
    /// Any machine's, amid a program's output.
    Foreign,
}

#[derive(Clone, Copy)]
enum ValueKind {
    Text,
    /// Text of many lines, which may also come as a list of them.
    Paste,
    Flag {
        default: bool,
    },
    /// Clamped into its bounds.
    Count {
        default: u32,
        min: u32,
        max: u32,
    },
    /// Refused below its minimum, unless that is 0.
    Number {
        min: u32,
    },
    /// The first is the default.
    Choice(&'static [&'static str]),
    /// Of any strings if no choices are listed.
    List(&'static [&'static str]),
    /// An object with a list of strings for some of these keys. The tool gets it as pairs.
    Fields(&'static [&'static str]),
    /// A list of objects.
    Items(&'static [&'static [Parameter]]),
}

/// How a parameter looks on a command line.
pub enum Form {
    Text,
    Lines,
    Flag,
    Number { default: Option<u32> },
    Choice(&'static [&'static str]),
}

impl Parameter {
    const fn new(name: &'static str, kind: ValueKind, help: &'static str) -> Self {
        Self {
            name,
            kind,
            help,
            is_required: false,
            is_refused: false,
            is_unfilled: false,
            longest: LONGEST_TEXT,
            paths: None,
        }
    }

    pub const fn text(name: &'static str, help: &'static str) -> Self {
        Self::new(name, ValueKind::Text, help)
    }

    pub const fn paste(name: &'static str, help: &'static str) -> Self {
        Self::new(name, ValueKind::Paste, help)
    }

    pub fn form(&self) -> Form {
        match self.kind {
            ValueKind::Text | ValueKind::List(_) | ValueKind::Fields(_) | ValueKind::Items(_) => {
                Form::Text
            }
            ValueKind::Paste => Form::Lines,
            ValueKind::Flag { .. } => Form::Flag,
            ValueKind::Count { default, .. } => Form::Number { default: Some(default) },
            ValueKind::Number { .. } => Form::Number { default: None },
            ValueKind::Choice(choices) => Form::Choice(choices),
        }
    }

    pub const fn flag(name: &'static str, default: bool, help: &'static str) -> Self {
        Self::new(name, ValueKind::Flag { default }, help)
    }

    pub const fn count(
        name: &'static str,
        default: u32,
        [min, max]: [u32; 2],
        help: &'static str,
    ) -> Self {
        Self::new(name, ValueKind::Count { default, min, max }, help)
    }

    pub const fn limit(default: u32, max: u32) -> Self {
        Self::count("limit", default, [1, max], "")
    }

    pub const fn line(name: &'static str, help: &'static str) -> Self {
        Self::new(name, ValueKind::Number { min: 1 }, help)
    }

    pub const fn offset(name: &'static str, help: &'static str) -> Self {
        Self::new(name, ValueKind::Number { min: 0 }, help)
    }

    pub const fn choice(
        name: &'static str,
        choices: &'static [&'static str],
        help: &'static str,
    ) -> Self {
        Self::new(name, ValueKind::Choice(choices), help)
    }

    pub const fn list(
        name: &'static str,
        choices: &'static [&'static str],
        help: &'static str,
    ) -> Self {
        Self::new(name, ValueKind::List(choices), help)
    }

    pub const fn fields(
        name: &'static str,
        keys: &'static [&'static str],
        help: &'static str,
    ) -> Self {
        Self::new(name, ValueKind::Fields(keys), help)
    }

    pub const fn items(
        name: &'static str,
        members: &'static [&'static [Parameter]],
        help: &'static str,
    ) -> Self {
        Self::new(name, ValueKind::Items(members), help)
    }

    pub const fn refused(name: &'static str) -> Self {
        Self { is_refused: true, ..Self::text(name, "") }
    }

    pub fn refused_name(&self) -> Option<&'static str> {
        self.is_refused.then_some(self.name)
    }

    pub const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    /// For a default that depends on other arguments. The tool's field is an `Option`.
    /// For a list that a shell has expanded.
    pub const fn long(self) -> Self {
        Self { longest: LONGEST_PASTE, ..self }
    }

    pub const fn unfilled(self) -> Self {
        Self { is_unfilled: true, ..self }
    }

    pub const fn with_paths(self) -> Self {
        Self { paths: Some(Paths::Own), ..self }
    }

    pub const fn with_foreign_paths(self) -> Self {
        Self { paths: Some(Paths::Foreign), ..self }
    }

    /// Flat, since some clients refuse `$ref`, `anyOf` and lists of types.
    fn schema(&self) -> Value {
        let mut schema = match self.kind {
            ValueKind::Text | ValueKind::Paste => json!({"type": "string"}),
            ValueKind::Flag { default } => json!({"type": "boolean", "default": default}),
            ValueKind::Count { default, min, max } => {
                json!({"type": "integer", "default": default, "minimum": min, "maximum": max})
            }
            ValueKind::Number { min } => json!({"type": "integer", "minimum": min}),
            ValueKind::Choice(choices) if self.is_required => {
                json!({"type": "string", "enum": choices})
            }
            ValueKind::Choice(choices) => {
                json!({"type": "string", "enum": choices, "default": choices[0]})
            }
            ValueKind::List([]) => json!({"type": "array", "items": {"type": "string"}}),
            ValueKind::List(choices) => {
                json!({"type": "array", "items": {"type": "string", "enum": choices}})
            }
            ValueKind::Fields(_) => {
                json!({"type": "object", "additionalProperties": {"type": "array", "items": {"type": "string"}}})
            }
            ValueKind::Items(members) => {
                json!({"type": "array", "maxItems": LONGEST_LIST, "items": schema(members)})
            }
        };
        if !self.help.is_empty() {
            schema["description"] = self.help.into();
        }
        schema
    }

    /// What a tool gets if the argument is left out.
    fn default_value(&self) -> Option<Value> {
        match self.kind {
            _ if self.is_unfilled => None,
            ValueKind::Text | ValueKind::Paste | ValueKind::Number { .. } => None,
            ValueKind::Flag { default } => Some(default.into()),
            ValueKind::Count { default, .. } => Some(default.into()),
            ValueKind::Choice(choices) => Some(choices[0].into()),
            ValueKind::List(_) | ValueKind::Fields(_) | ValueKind::Items(_) => Some(json!([])),
        }
    }

    /// Takes what models tend to send instead: `"9"` for 9, `"true"` for true, one string for a list.
    fn parse(&self, value: &Value) -> Result<Option<Value>> {
        let name = self.name;
        let text = |value: &Value, choices: &[&str]| {
            let text = value.as_str().with_context(|| format!("{name} must be a string"))?;
            ensure!(
                text.len() <= self.longest,
                "{name} is longer than the limit of {} bytes",
                self.longest
            );
            ensure!(
                choices.is_empty() || choices.contains(&text),
                "{name} must be one of: {}",
                choices.join(", ")
            );
            Ok(text.to_owned())
        };
        let integer = || {
            let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
            number
                .filter(|number| number.fract() == 0.0)
                .with_context(|| format!("{name} must be a whole number"))
        };
        let list = || {
            let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            ensure!(items.len() <= LONGEST_LIST, "{name} may hold at most {LONGEST_LIST} items");
            Ok(items.iter())
        };
        Ok(Some(match self.kind {
            _ if value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty()) => {
                return Ok(None);
            }
            ValueKind::Text => Value::String(text(value, &[])?),
            ValueKind::Paste => {
                let lines = list()?.map(Value::as_str).collect::<Option<Vec<_>>>();
                let text = lines.with_context(|| format!("{name} must be a string"))?.join("\n");
                ensure!(text.len() <= LONGEST_PASTE, "{name} is longer than the limit of 1 MiB");
                Value::String(text)
            }
            ValueKind::Choice(choices) => Value::String(text(value, choices)?),
            ValueKind::Flag { .. } => {
                let flag = value.as_bool().or_else(|| value.as_str()?.to_lowercase().parse().ok());
                Value::Bool(flag.with_context(|| format!("{name} must be true or false"))?)
            }
            ValueKind::Count { min, max, .. } => Value::from((integer()? as u32).clamp(min, max)),
            ValueKind::Number { min } if min > 0 && integer()? < f64::from(min) => {
                bail!("{name} must be at least {min}")
            }
            // Halved so that adding an offset or a count cannot overflow.
            ValueKind::Number { .. } => Value::from((integer()? as u32).min(u32::MAX / 2)),
            ValueKind::List(choices) => {
                let item = |item: &Value| {
                    if item.is_string() {
                        text(item, choices).map(Value::String)
                    } else {
                        Err(anyhow!("{name} must be a list of strings"))
                    }
                };
                Value::Array(list()?.map(item).collect::<Result<_>>()?)
            }
            ValueKind::Fields(keys) => {
                let mut fields = Vec::new();
                for (key, value) in
                    value.as_object().with_context(|| format!("{name} must be an object"))?
                {
                    ensure!(keys.contains(&&**key), "{name} takes the fields: {}", keys.join(", "));
                    if let Some(Value::Array(texts)) = Self::list(name, &[], "").parse(value)? {
                        fields.extend((!texts.is_empty()).then(|| json!([key, texts])));
                    }
                }
                Value::Array(fields)
            }
            ValueKind::Items(members) => {
                let item = |item: &Value| {
                    Arguments::parse(
                        members,
                        item.as_object().with_context(|| "it must be an object")?,
                    )
                    .map(|item| item.values)
                };
                let numbered = list()?
                    .enumerate()
                    .map(|(index, value)| item(value).with_context(|| format!("{name}[{index}]")));
                Value::Array(numbered.collect::<Result<_>>()?)
            }
        }))
    }
}

pub fn schema(groups: &[&[Parameter]]) -> Map<String, Value> {
    let parameters = || groups.iter().copied().flatten().filter(|parameter| !parameter.is_refused);
    let properties: Map<_, _> =
        parameters().map(|parameter| (parameter.name.into(), parameter.schema())).collect();
    let required: Vec<_> = parameters()
        .filter(|parameter| parameter.is_required)
        .map(|parameter| parameter.name)
        .collect();
    let mut schema = Map::from_iter([
        ("type".into(), "object".into()),
        ("properties".into(), properties.into()),
    ]);
    schema.extend((!required.is_empty()).then(|| ("required".into(), required.into())));
    schema.insert("additionalProperties".into(), false.into());
    schema
}

/// A call's checked arguments, with the defaults filled in.
pub struct Arguments {
    groups: &'static [&'static [Parameter]],
    values: Value,
}

impl Arguments {
    pub fn parse(
        groups: &'static [&'static [Parameter]],
        sent: &Map<String, Value>,
    ) -> Result<Self> {
        let mut values = Map::new();
        for parameter in groups.iter().copied().flatten() {
            let name = parameter.name;
            let given = parameter.parse(sent.get(name).unwrap_or(&Value::Null))?;
            ensure!(given.is_some() || !parameter.is_required, "{name} is required");
            if let Some(value) = given.or_else(|| parameter.default_value()) {
                values.insert(name.into(), value);
            }
        }
        Ok(Self { groups, values: values.into() })
    }

    /// Fails only if `T` does not fit the table, which a test rules out for every tool.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(T::deserialize(&self.values)?)
    }

    pub fn texts_with(&self, paths: Paths) -> impl Iterator<Item = &str> {
        let parameters = self.groups.iter().copied().flatten();
        let holding = parameters.filter(move |parameter| parameter.paths == Some(paths));
        holding.filter_map(|parameter| self.values[parameter.name].as_str())
    }
}

#[cfg(test)]
pub mod tests {
    use serde::{Deserialize, Serialize};

    use super::*;
    use crate::tools::reply::{PACKING, Packing};
    use crate::tools::{classic, lean, routing};

    /// More than any parameter has, so that each choice is sent.
    const MOST_CHOICES: usize = 8;

    /// A call with every argument, or with the required ones only.
    fn sample(groups: &[&[Parameter]], is_full: bool, turn: usize) -> Map<String, Value> {
        let value = |kind| match kind {
            ValueKind::Text | ValueKind::Paste | ValueKind::List([]) => json!("text"),
            ValueKind::Flag { default } => json!(!default),
            ValueKind::Count { .. } | ValueKind::Number { .. } => json!(u32::MAX),
            ValueKind::Choice(choices) | ValueKind::List(choices) => {
                json!(choices[turn % choices.len()])
            }
            ValueKind::Fields(keys) => json!({keys[0]: "text"}),
            ValueKind::Items(members) => json!([sample(members, is_full, turn)]),
        };
        let sent = groups.iter().copied().flatten().filter(|it| is_full || it.is_required);
        sent.map(|it| (it.name.into(), value(it.kind))).collect()
    }

    /// Reads sample calls into `T` and writes them back, which names every field, optional or not.
    pub fn check_fit<T: DeserializeOwned + Serialize>(
        groups: &'static [&'static [Parameter]],
    ) -> Result<()> {
        Arguments::parse(groups, &sample(groups, false, 0))?.read::<T>()?;
        for turn in 0..MOST_CHOICES {
            let arguments = Arguments::parse(groups, &sample(groups, true, turn))?;
            let fields = serde_json::to_value(arguments.read::<T>()?)?;
            for (name, value) in fields.as_object().context("not a struct")? {
                let declared = arguments.values.get(name);
                let declared = declared.with_context(|| format!("{name} is not declared"))?;
                ensure!(value == declared, "{name} was sent as {declared} and read as {value}");
            }
        }
        Ok(())
    }

    #[test]
    fn every_struct_fits_the_parameters_of_its_tool() {
        for tool in lean::TOOLS {
            tool.run.check_fit(tool.parameters).expect(tool.name);
            check_fit::<lean::Budget>(tool.parameters).expect(tool.name);
        }
        for tool in classic::GROUPS.iter().flat_map(|(_, tools)| *tools) {
            tool.run.check_fit(tool.parameters).expect(tool.name);
        }
        check_fit::<Packing>(&[PACKING]).unwrap();
        check_fit::<routing::RootArguments>(&[routing::ROOT]).unwrap();
    }

    #[test]
    fn a_field_that_does_not_fit_is_found() {
        #[derive(Deserialize, Serialize)]
        struct Optional {
            path: Option<String>,
        }
        #[derive(Deserialize, Serialize)]
        struct Shared {
            #[serde(flatten)]
            group: Optional,
        }
        #[derive(Deserialize, Serialize)]
        struct Required {
            file: String,
        }
        #[derive(Deserialize, Serialize)]
        struct Nested {
            items: Vec<Optional>,
        }
        const FILE: &[&[Parameter]] = &[&[Parameter::text("file", "")]];
        const ITEMS: &[&[Parameter]] = &[&[Parameter::items("items", FILE, "")]];
        let fault = |result: Result<()>| result.unwrap_err().to_string();
        assert_eq!(fault(check_fit::<Optional>(FILE)), "path is not declared");
        assert_eq!(fault(check_fit::<Shared>(FILE)), "path is not declared");
        assert_eq!(fault(check_fit::<Required>(FILE)), "missing field `file`");
        assert!(fault(check_fit::<Nested>(ITEMS)).starts_with("items was sent as"));
    }
}
