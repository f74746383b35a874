//! `cpp_overview`

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::answer::{Answer, Row, RowRole, Style, counted, excerpt};
use super::deps::folder_label;
use crate::markdown::Document;
use crate::navigate::{Size, Survey, View, orientation};
use crate::project::RelativePath;

const MOST_FOLDERS: usize = 24;
const MOST_SMALLER: usize = 100;
const MOST_FILES: usize = 40;
const MOST_NOTES: usize = 8;
const MOST_NAMED: usize = 4;

#[derive(Deserialize, Serialize)]
pub struct OverviewArguments {
    query: Option<String>,
}

pub fn run(view: &View, arguments: &OverviewArguments) -> Result<Answer> {
    of_folder(view, arguments.query.as_deref().unwrap_or_default().trim())
}

pub fn of_folder(view: &View, query: &str) -> Result<Answer> {
    let folder = view.folder_meant(query).with_context(|| {
        format!("{query} is not a folder of the project; leave query out for all of it")
    })?;
    let survey = view.survey(&folder)?;
    let name = if folder.is_root() {
        view.root.path().display().to_string()
    } else {
        folder_label(&folder)
    };
    let mut answer = Answer::new(format!("{name}: {}", size(survey.size)));
    answer.notes = view.discovery_warnings();
    let settings = &view.summary.build_settings;
    answer.notes.extend(
        settings.database.iter().map(|it| format!("Include paths and defines come from {it}.")),
    );
    answer.notes.extend(settings.problems());
    answer.rows.extend(introduction(view, &folder).map(|text| Row::text(0, text)));
    add_contents(&mut answer, &survey);
    add_notes(view, &mut answer, &folder)?;
    add_rankings(&mut answer, &survey);
    add_gaps(&mut answer, &survey);
    Ok(answer)
}

fn size(Size { files, lines }: Size) -> String {
    let lines = if lines < 10_000 {
        counted(lines as usize, "line")
    } else {
        format!("{}k lines", lines / 1000)
    };
    format!("{}, {lines}", counted(files, "file"))
}

/// The first paragraph of prose in the folder's README.
fn introduction(view: &View, folder: &RelativePath) -> Option<String> {
    let (_, text) =
        ["README.md", "README", "README.txt", "README.rst"].iter().find_map(|name| {
            let path = view.root.in_any_case(&folder.child(name))?;
            view.text_of(path.as_str()).ok()
        })?;
    // A node's purpose is among the notes.
    if Document::read("README.md", &text).is_some() {
        return None;
    }
    let is_prose =
        |it: &&str| it.starts_with(char::is_alphabetic) && it.split_whitespace().count() > 5;
    let markup = regex::Regex::new(r"\*\*|\[([^\[\]]*)\]\([^)]*\)").ok()?;
    let text = markup.replace_all(&text, "$1");
    let paragraph = text.split("\n\n").map(str::trim).take(20).find(is_prose)?;
    Some(excerpt(&paragraph.split_whitespace().collect::<Vec<_>>().join(" "), 0))
}

fn add_contents(answer: &mut Answer, survey: &Survey) {
    let mut folders: Vec<_> = survey.folders.iter().take(MOST_FOLDERS).collect();
    folders.sort_by(|a, b| a.0.cmp(&b.0));
    answer.rows.extend((!folders.is_empty()).then(|| Row::heading("Folders:")));
    for (path, own) in folders {
        let row = Row::new(RowRole::File, 1).at(path, None).with(Style::Path, folder_label(path));
        answer.rows.push(row.with(Style::Plain, format!(" {}", size(*own))).marked(path.origin()));
    }
    let smaller = survey.folders.iter().skip(MOST_FOLDERS);
    let smaller = smaller.map(|(path, _)| Row::text(1, folder_label(path)).at(path, None));
    answer.list("Smaller:", Row::first(MOST_SMALLER, smaller));
    let files = survey.files.iter().map(|file| {
        Row::new(RowRole::File, 1)
            .at(&file.path, None)
            .with(Style::Path, file.path.name())
            .with(Style::Plain, format!(" {}", file.lines))
    });
    answer.list("Files, with lines:", Row::first(MOST_FILES, files));
}

fn add_notes(view: &View, answer: &mut Answer, folder: &RelativePath) -> Result<()> {
    let all = view.orientation()?;
    let is_close = |path: &RelativePath| path.ancestors().take(2).any(|above| above == *folder);
    let nodes = match folder.is_root() {
        true => orientation::overview(&all),
        false => all.nodes.iter().filter(|node| is_close(&node.brief.file)).collect(),
    };
    answer.rows.extend((!nodes.is_empty()).then(|| Row::heading("Notes:")));
    let rows = nodes.iter().map(|node| &node.brief).map(|brief| {
        let text = if brief.purpose.is_empty() { &brief.title } else { &brief.purpose };
        Row::file(1, &brief.file).with(Style::Plain, format!(" {}", excerpt(text, 0)))
    });
    answer.rows.extend(Row::first(MOST_NOTES, rows));
    Ok(())
}

fn add_rankings(answer: &mut Answer, survey: &Survey) {
    let of = survey.sample.map(|sample| format!(" in a sample of {sample}")).unwrap_or_default();
    let users = |row: Row, count: &usize| row.with(Style::Plain, format!(" {count}"));
    let headers = survey.headers.iter().map(|(path, count)| users(Row::file(1, path), count));
    answer.list(&format!("Headers, by includers{of}:"), headers);
    let modules = survey.modules.iter().map(|(name, count)| {
        users(Row::new(RowRole::Module, 1).named(name).with(Style::Name, name), count)
    });
    answer.list(&format!("Modules, by importers{of}:"), modules);
    let types = survey
        .types
        .iter()
        .map(|(it, count)| users(Row::symbol(1, it).with(Style::Name, &it.name), count));
    answer.list(&format!("Types, by files that declare with them{of}:"), types);
}

fn add_gaps(answer: &mut Answer, survey: &Survey) {
    let mut reasons: BTreeMap<&str, Vec<&RelativePath>> = BTreeMap::new();
    survey
        .skipped
        .iter()
        .for_each(|it| reasons.entry(it.reason.into()).or_default().push(&it.path));
    let skipped = reasons
        .into_iter()
        .map(|(reason, paths)| (format!("Skipped, {}:", reason.replace('_', " ")), paths));
    for (heading, paths) in
        skipped.chain([("Not wholly parsed:".into(), survey.damaged.iter().collect())])
    {
        answer.list(&heading, Row::first(MOST_NAMED, paths.iter().map(|path| Row::file(1, path))));
    }
    if survey.skipped.is_empty() && survey.damaged.is_empty() {
        answer.rows.push(Row::text(0, "Nothing was skipped or damaged."));
    }
}
