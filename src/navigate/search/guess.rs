//! Ranks what an identifier may denote, from its name and the tokens beside it. The weights are the contract's.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde::Serialize;

use super::name::{AskedName, contains_in_any_case};
use crate::navigate::{Entity, FileFilter, MatchKind, NameSearch, Page, Sort, View, in_container};
use crate::syntax::facts::Kind;
use crate::syntax::text::lines::LineTable;

/// This many matches of each sort are scored.
const POOL: usize = 200;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    kind: &'static str,
    before_token: String,
    after_token: String,
    callable_like_score: f64,
    data_like_score: f64,
    type_like_score: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    operator: Option<String>,
}

pub struct Candidate {
    pub entity: Entity,
    pub fit: MatchKind,
    /// In hundredths.
    pub score: i32,
}

impl Candidate {
    pub fn kind(&self) -> &'static str {
        match self.entity.kind {
            Kind::Field => "data_member",
            Kind::Enumerator => "enum_value",
            Kind::Concept => "concept",
            Kind::VariableTemplate => "variable_template",
            Kind::GlobalVariable => "data_declaration",
            kind if kind.is_callable() || kind == Kind::Macro => "callable_symbol",
            _ => "type_symbol",
        }
    }
}

impl Usage {
    /// Looks at the tokens around the first occurrence of `word` in `line`.
    fn in_line(line: &str, word: &str) -> Self {
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\w+|::|->|&&|\|\||\+\+|--|<=>|(<<|>>|[-+*/%&|^<>=!])=?|\S")
                .expect("the pattern is valid")
        });
        let tokens: Vec<&str> = TOKEN.find_iter(line).map(|token| token.as_str()).collect();
        let at = tokens.iter().position(|token| *token == word);
        let beside = |offset: isize| {
            at.and_then(|at| tokens.get(at.checked_add_signed(offset)?))
                .copied()
                .unwrap_or_default()
        };
        let (before, after) = (beside(-1), beside(1));
        let next_to = |operators: &str| {
            [after, before]
                .into_iter()
                .find(|token| operators.split(' ').any(|operator| operator == *token))
        };
        let (kind, scores, operator) = match (before, after) {
            (_, "(") => ("callable_expression", [0.9, 0.1, 0.0], None),
            (_, "::") => ("qualified_name_prefix", [0.0, 0.2, 0.65], None),
            ("." | "->", _) => ("member_access", [0.05, 0.72, 0.0], Some(before)),
            ("&" | "*", _) => ("address_or_pointer_operand", [0.0, 0.62, 0.0], Some(before)),
            _ if let Some(operator) = next_to("== != < > <= >= <=>") => {
                ("comparison_value", [0.03, 0.9, 0.0], Some(operator))
            }
            _ if let Some(operator) = next_to("= += -= *= /= %= &= |= ^= <<= >>=") => {
                ("assignment_value", [0.03, 0.84, 0.0], Some(operator))
            }
            _ if let Some(operator) = next_to("+ - * / % & | ^ ! ~ ? << >> && || ++ --") => {
                ("expression_value", [0.04, 0.78, 0.0], Some(operator))
            }
            _ => ("unknown", [0.2, 0.45, 0.0], None),
        };
        let [callable_like_score, data_like_score, type_like_score] = scores;
        let (before_token, after_token) =
            (before.chars().take(200).collect(), after.chars().take(200).collect());
        Self {
            kind,
            before_token,
            after_token,
            callable_like_score,
            data_like_score,
            type_like_score,
            operator: operator.map(Into::into),
        }
    }
}

impl View<'_> {
    /// How `name` is used on a line of a file.
    pub fn usage(&self, name: &str, file: &str, line: u32) -> Option<Usage> {
        let (_, text) = self.text_of(file).ok()?;
        Some(Usage::in_line(LineTable::new(&text).text(line)?, AskedName::new(name).last_part()))
    }

    /// The best first.
    pub fn guess(
        &self,
        text: &str,
        file: Option<&str>,
        container: Option<&str>,
        usage: Option<&Usage>,
    ) -> Result<Page<Candidate>> {
        let file = file.map(|file| self.file(file)).transpose()?.flatten();
        let in_file = file.clone().map_or(FileFilter::All, FileFilter::One);
        let search = |sort, files, container| {
            self.find(&NameSearch {
                text,
                sort,
                files,
                container,
                hide_namespaces: true,
                limit: POOL,
                ..NameSearch::default()
            })
        };
        // Without a symbol of that very name in the file, the name stands for one elsewhere.
        let is_local = file.is_some()
            && self
                .find(&NameSearch {
                    text,
                    files: in_file.clone(),
                    exact_only: true,
                    limit: 1,
                    ..NameSearch::default()
                })?
                .total
                > 0;
        let symbol_files = if is_local { in_file.clone() } else { FileFilter::All };
        let container = container.map(|container| AskedName::new(container).whole);
        let container = container.as_deref();
        let mut pages = vec![
            search(Sort::Data, FileFilter::All, None)?,
            search(Sort::Symbols, symbol_files.clone(), None)?,
        ];
        // A common name may crowd the likeliest ones out of the pool.
        for (sort, files, container) in [
            (Sort::Data, in_file, None),
            (Sort::Data, FileFilter::All, container),
            (Sort::Symbols, symbol_files, container),
        ] {
            if pages[usize::from(sort == Sort::Symbols)].total > POOL {
                pages.push(search(sort, files, container)?);
            }
        }
        let is_whole = |page: &Page<(MatchKind, Entity)>| {
            page.items.first().is_some_and(|(fit, _)| *fit <= MatchKind::ScopesLeftOut)
        };
        if pages.iter().any(is_whole) {
            pages
                .iter_mut()
                .filter(|page| !is_whole(page))
                .for_each(|page| *page = Page::of(Vec::new(), 0));
        }
        let (total, is_complete) =
            (pages[0].total + pages[1].total, pages[0].is_complete && pages[1].is_complete);
        let (is_call, is_value) = usage.map_or((false, false), |usage| {
            (usage.callable_like_score > 0.5, usage.data_like_score > 0.5)
        });
        let score = |(fit, entity): (MatchKind, Entity)| {
            let weight = |data: i32, symbol: i32| if entity.kind.is_data() { data } else { symbol };
            let by_name = match fit {
                MatchKind::ExactQualifiedName
                | MatchKind::ExactShortName
                | MatchKind::PartlyQualified => weight(24, 22),
                MatchKind::CaseInsensitiveQualifiedName
                | MatchKind::CaseInsensitiveShortName
                | MatchKind::PartlyQualifiedInAnyCase => weight(18, 16),
                _ if contains_in_any_case(&entity.qualified_name(), text.trim()) => weight(8, 7),
                _ => 0,
            };
            let bonuses = [
                (
                    container.is_some_and(|container| in_container(entity.container(), container)),
                    weight(24, 18),
                ),
                (file.as_ref().is_some_and(|file| file.file.path == *entity.path()), 8),
                (is_value && entity.kind.is_data(), 8),
                (is_call && entity.kind.is_callable(), 12),
                (is_value && entity.kind.is_callable(), -8),
            ];
            let score = weight(35, 32)
                + by_name
                + bonuses
                    .iter()
                    .filter(|(applies, _)| *applies)
                    .map(|(_, bonus)| bonus)
                    .sum::<i32>();
            Candidate { entity, fit, score }
        };
        let mut seen = std::collections::HashSet::new();
        let distinct = pages
            .into_iter()
            .flat_map(|page| page.items)
            .filter(|(_, entity)| seen.insert(entity.id().to_string()));
        let mut items: Vec<Candidate> = distinct.map(score).collect();
        items.sort_by_key(|candidate| -candidate.score);
        Ok(Page { total: total.max(items.len()), items, is_complete })
    }
}
