//! Edits JSON and TOML in place, so that comments, order and layout stay.

use anyhow::{Context, Result, anyhow};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table, TableLike};

/// A path is the keys that lead to a value. Each method fails if a key on the way is not a table.
pub trait ClientSettings: std::fmt::Display {
    /// Null if it is not there.
    fn get(&self, path: &[&str]) -> Value;
    fn set(&mut self, path: &[&str], value: &Value) -> Result<()>;
    fn remove(&mut self, path: &[&str]);
}

fn not_a_table(key: &str) -> anyhow::Error {
    anyhow!("\"{key}\" does not hold a table of settings")
}

pub struct Json(CstRootNode);

impl Json {
    /// With comments and trailing commas, as editors allow, and no other liberty.
    pub fn parse(text: &str) -> Result<Self> {
        let options = ParseOptions {
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        let root = CstRootNode::parse(text, &options)?;
        root.object_value_or_create().context("it does not hold a JSON object")?;
        Ok(Self(root))
    }

    fn node(&self, path: &[&str]) -> Option<CstNode> {
        path.iter().try_fold(self.0.value()?, |node, key| node.as_object()?.get(key)?.value())
    }

    fn table(&self, path: &[&str]) -> Result<CstObject> {
        path.iter().try_fold(self.0.object_value_or_set(), |table, key| {
            table.object_value_or_create(key).ok_or_else(|| not_a_table(key))
        })
    }

    pub fn push(&mut self, path: &[&str], key: &str, item: &Value) -> Result<()> {
        let list = self
            .table(path)?
            .array_value_or_create(key)
            .with_context(|| format!("\"{key}\" does not hold a list"))?;
        list.append(input(item));
        Ok(())
    }

    /// The items of the list at `path`, each followed by those of its own `inner` list.
    fn nested_items(&self, path: &[&str], inner: &str) -> Vec<CstNode> {
        let with_inner = |item: CstNode| [vec![item.clone()], inner_items(&item, inner)].concat();
        items(self.node(path)).into_iter().flat_map(with_inner).collect()
    }

    pub fn find_item(
        &self,
        path: &[&str],
        inner: &str,
        is_ours: fn(&Value) -> bool,
    ) -> Option<Value> {
        self.nested_items(path, inner).iter().filter_map(CstNode::to_serde_value).find(is_ours)
    }

    /// Gives `key` that value in each item that `is_ours` takes.
    pub fn set_in_items(
        &mut self,
        path: &[&str],
        inner: &str,
        is_ours: fn(&Value) -> bool,
        key: &str,
        value: &Value,
    ) {
        let is_outdated = |item: &CstNode| {
            item.to_serde_value().is_some_and(|it| is_ours(&it) && it[key] != *value)
        };
        for item in self.nested_items(path, inner).into_iter().filter(is_outdated) {
            item.as_object().and_then(|it| it.get(key)).inspect(|it| it.set_value(input(value)));
        }
    }

    /// Removes from the list at `path` each item that `is_ours` takes, also from the `inner` list of an item.
    pub fn remove_items(&mut self, path: &[&str], inner: &str, is_ours: fn(&Value) -> bool) {
        let is_ours = |node: &CstNode| node.to_serde_value().is_some_and(|value| is_ours(&value));
        for item in items(self.node(path)) {
            let nested = inner_items(&item, inner);
            match is_ours(&item) || !nested.is_empty() && nested.iter().all(is_ours) {
                true => item.remove(),
                false => nested.into_iter().filter(is_ours).for_each(CstNode::remove),
            }
        }
    }
}

fn items(list: Option<CstNode>) -> Vec<CstNode> {
    list.and_then(|it| it.as_array()).map(|it| it.elements()).unwrap_or_default()
}

fn inner_items(item: &CstNode, key: &str) -> Vec<CstNode> {
    items(item.as_object().and_then(|it| it.get(key)?.value()))
}

impl std::fmt::Display for Json {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

impl ClientSettings for Json {
    fn get(&self, path: &[&str]) -> Value {
        self.node(path).and_then(|node| node.to_serde_value()).unwrap_or_default()
    }

    fn set(&mut self, path: &[&str], value: &Value) -> Result<()> {
        let (key, above) = path.split_last().context("no key")?;
        let table = self.table(above)?;
        match table.get(key) {
            Some(known) => known.set_value(input(value)),
            None => drop(table.append(key, input(value))),
        }
        Ok(())
    }

    fn remove(&mut self, path: &[&str]) {
        let property =
            path.split_last().and_then(|(key, above)| self.node(above)?.as_object()?.get(key));
        property.into_iter().for_each(|property| property.remove());
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => CstInputValue::Object(
            members.iter().map(|(key, it)| (key.clone(), input(it))).collect(),
        ),
    }
}

/// Its own message quotes the line, which may hold a secret.
pub fn parse_toml(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let line = error.span().map_or(0, |span| text[..span.start].matches('\n').count()) + 1;
        anyhow::anyhow!("{} on line {line}", error.message().trim().replace('\n', "; "))
    })
}

/// A server's settings are text, lists and tables. Anything else reads as its own spelling.
impl ClientSettings for DocumentMut {
    fn get(&self, path: &[&str]) -> Value {
        path.iter()
            .try_fold(self.as_item(), |item, key| item.get(key))
            .map(from_toml)
            .unwrap_or_default()
    }

    fn set(&mut self, path: &[&str], value: &Value) -> Result<()> {
        let (key, above) = path.split_last().context("no key")?;
        let mut table: &mut dyn TableLike = self.as_table_mut();
        for key in above {
            if !table.contains_key(key) {
                let mut new = Table::new();
                new.set_implicit(true);
                table.insert(key, new.into());
            }
            table = table
                .get_mut(key)
                .and_then(Item::as_table_like_mut)
                .ok_or_else(|| not_a_table(key))?;
        }
        match table.get_mut(key) {
            Some(known) => *known = to_toml(value).into(),
            None => drop(table.insert(key, to_toml(value).into())),
        }
        Ok(())
    }

    fn remove(&mut self, path: &[&str]) {
        let Some((key, above)) = path.split_last() else { return };
        let table =
            above.iter().try_fold(self.as_table_mut() as &mut dyn TableLike, |table, key| {
                table.get_mut(key)?.as_table_like_mut()
            });
        table.map(|table| table.remove(key));
    }
}

fn from_toml(item: &Item) -> Value {
    match (item.as_table_like(), item.as_array()) {
        (Some(table), _) => table.iter().map(|(key, item)| (key, from_toml(item))).collect(),
        (_, Some(list)) => list.iter().map(|it| from_toml(&it.clone().into())).collect(),
        _ => item.as_str().map_or_else(|| item.to_string(), str::to_owned).into(),
    }
}

fn to_toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Array(items) => items.iter().map(to_toml).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, it)| (key.as_str(), to_toml(it))).collect()
        }
        other => other.as_str().unwrap_or_default().into(),
    }
}
