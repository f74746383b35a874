//! The lean tools as subcommands, made from their table.

use std::io::{IsTerminal, Read, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use anyhow::{Result, bail, ensure};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches, Subcommand};
use serde_json::{Map, Value};

use super::grep_habits::GrepHabits;
use super::location::{Location, refuse_unmeant_root};
use super::output;
use crate::index::{Choice, Session, Sessions, Sweeping};
use crate::navigate::Place;
use crate::project::{OptionChanges, decode};
use crate::tools::lean::{self, Answer, Style};
use crate::tools::{Form, Parameter, Tool};

const PREFIX: &str = "cpp_";
const GREP: &str = "cpp_grep";
const CALLERS_ALIAS: &str = "refs";
/// As in grep.
const SHORT_FLAGS: [(&str, char); 7] = [
    ("after", 'A'),
    ("before", 'B'),
    ("word", 'w'),
    ("ignoreCase", 'i'),
    ("context", 'C'),
    ("regex", 'E'),
    ("depth", 'd'),
];
/// Their query may be a path, which in a terminal starts from the current folder.
const TAKE_PATHS: [&str; 6] =
    ["cpp_overview", "cpp_show", "cpp_outline", "cpp_callers", "cpp_hierarchy", "cpp_deps"];

pub struct Question {
    tool: &'static Tool<Answer>,
    query: Vec<String>,
    arguments: Map<String, Value>,
    habits: Option<GrepHabits>,
    terminal: Terminal,
}

#[derive(Args)]
struct Terminal {
    /// Print the rows as JSON
    #[arg(long)]
    json: bool,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: clap::ColorChoice,
    #[command(flatten)]
    location: Location,
}

fn command_name(tool: &Tool<Answer>) -> &'static str {
    tool.name.trim_start_matches(PREFIX)
}

fn argument(parameter: &Parameter) -> Arg {
    let argument = Arg::new(parameter.name).help(parameter.help);
    if parameter.name == "query" {
        let is_piped = matches!(parameter.form(), Form::Lines);
        return argument
            .value_name("QUERY")
            .num_args(1..)
            .required(parameter.is_required && !is_piped);
    }
    let dashed = |letter: char| {
        letter.is_uppercase().then_some('-').into_iter().chain(letter.to_lowercase())
    };
    let long: String = parameter.name.chars().flat_map(dashed).collect();
    let short =
        SHORT_FLAGS.iter().find(|(name, _)| *name == parameter.name).map(|(_, short)| *short);
    // Replies name the arguments as the tools do.
    let argument = argument
        .aliases((long != parameter.name).then_some(parameter.name))
        .long(long)
        .short(short);
    match parameter.form() {
        Form::Text | Form::Lines => argument.value_name("TEXT"),
        Form::Flag => argument.action(ArgAction::SetTrue),
        Form::Choice(choices) => {
            argument.value_name("WHICH").value_parser(choices.to_vec()).default_value(choices[0])
        }
        Form::Number { default } => argument
            .value_name("N")
            .value_parser(clap::value_parser!(u32))
            .default_values(default.map(|it| it.to_string())),
    }
}

fn with_grep_habits(command: clap::Command) -> clap::Command {
    GrepHabits::augment_args(command)
        .mut_arg("query", |it| it.required(false).required_unless_present("patterns"))
        .mut_arg("regex", |it| it.short_alias('P').alias("extended-regexp"))
        .mut_arg("word", |it| it.alias("word-regexp"))
        .mut_arg("before", |it| it.alias("before-context").help("Lines before each hit"))
        .mut_arg("after", |it| it.alias("after-context").help("Lines after each hit"))
        .mut_arg("list", |it| it.help("What to list"))
}

impl Subcommand for Question {
    fn augment_subcommands(command: clap::Command) -> clap::Command {
        command.subcommands(lean::TOOLS.iter().map(|tool| {
            let own = clap::Command::new(command_name(tool)).args(tool.parameters().map(argument));
            let own = own.visible_aliases((tool.name == "cpp_callers").then_some(CALLERS_ALIAS));
            let own = if tool.name == GREP { with_grep_habits(own) } else { own };
            Terminal::augment_args(own).about(tool.description.trim_end_matches('.'))
        }))
    }

    fn augment_subcommands_for_update(command: clap::Command) -> clap::Command {
        Self::augment_subcommands(command)
    }

    fn has_subcommand(name: &str) -> bool {
        name == CALLERS_ALIAS || lean::TOOLS.iter().any(|tool| command_name(tool) == name)
    }
}

impl FromArgMatches for Question {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let named = |(name, matches)| {
            Some((lean::TOOLS.iter().find(|it| command_name(it) == name)?, matches))
        };
        let (tool, matches): (_, &ArgMatches) = matches
            .subcommand()
            .and_then(named)
            .ok_or_else(|| clap::Error::new(ErrorKind::InvalidSubcommand))?;
        let texts = |name| {
            matches.get_raw(name).into_iter().flatten().map(|it| it.to_string_lossy().into_owned())
        };
        let is_given = |name: &&str| {
            matches.value_source(name) == Some(clap::parser::ValueSource::CommandLine)
        };
        let given = tool.parameters().map(|parameter| parameter.name).filter(is_given);
        let arguments =
            given.filter_map(|name| Some((name.into(), texts(name).next()?.into()))).collect();
        Ok(Self {
            tool,
            query: texts("query").collect(),
            arguments,
            habits: (tool.name == GREP)
                .then(|| GrepHabits::from_arg_matches(matches))
                .transpose()?,
            terminal: Terminal::from_arg_matches(matches)?,
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|question| *self = question)
    }
}

impl Question {
    /// Returns whether anything was found.
    pub fn run(mut self) -> Result<bool> {
        let project = self.terminal.location.project(0)?;
        refuse_unmeant_root(&project, self.terminal.location.root.is_some(), "--root")?;
        let session = Session::new(project, Sweeping::Patiently, OptionChanges::default());
        let sessions = Sessions::new(session.clone(), Choice::Askers, None);
        self.anchor_paths(&sessions)?;
        let query = self.query_text(&sessions)?;
        self.arguments.insert("query".into(), query.into());
        self.habits.iter().for_each(|habits| habits.apply(&mut self.arguments));
        if session.stored_summary().is_none() {
            output::with_progress(true, &session.progress, || session.ensure_index())?;
        }
        let sheet = self.tool.ask(&sessions, &self.arguments)?;
        if self.terminal.json {
            return output::json(&sheet).map(|()| sheet.found);
        }
        let choice = match self.terminal.color {
            clap::ColorChoice::Auto => ColorChoice::Auto,
            clap::ColorChoice::Always => ColorChoice::Always,
            clap::ColorChoice::Never => ColorChoice::Never,
        };
        let text: String = sheet
            .pieces()
            .iter()
            .map(|(style, text)| format!("{0}{text}{0:#}", paint(*style)))
            .collect();
        writeln!(AutoStream::new(std::io::stdout().lock(), choice), "{text}")?;
        Ok(sheet.found)
    }

    /// `--path ./a` starts from the current folder, and grep takes paths after the text, as rg does.
    fn anchor_paths(&mut self, sessions: &Sessions) -> Result<()> {
        let anchored = |path: &str| {
            let found = as_tools_spell(path, sessions)?;
            let is_folder = std::path::Path::new(path).is_dir() && !found.ends_with('/');
            Some(if is_folder { found + "/" } else { found })
        };
        let given = self.arguments.get("path").and_then(Value::as_str).unwrap_or_default();
        let rule = |rule: &str| {
            let path = rule.trim_start_matches('!');
            let found = anchored(path).filter(|_| path.starts_with('.'));
            found.map_or_else(|| rule.into(), |found| rule.replacen(path, &found, 1))
        };
        let mut rules: Vec<String> = given.split_terminator(',').map(rule).collect();
        if let Some(habits) = &self.habits {
            let mut places = Vec::new();
            while self.query.len() > usize::from(!habits.has_query())
                && let Some(path) = self.query.last().and_then(|last| anchored(last))
            {
                places.push(path.replace('[', "[[]"));
                self.query.pop();
            }
            let is_path = |word: &String| {
                std::path::Path::new(word).parent().is_some_and(|it| it.is_dir())
                    && word.contains('.')
            };
            if let Some(last) = self
                .query
                .last()
                .filter(|last| habits.has_query() || self.query.len() > 1 && is_path(last))
            {
                bail!("{last} is no file or folder of the project");
            }
            rules.extend(habits.path_rules(&places));
        }
        self.arguments.extend((!rules.is_empty()).then(|| ("path".into(), rules.join(",").into())));
        Ok(())
    }

    fn query_text(&self, sessions: &Sessions) -> Result<String> {
        let takes_lines = self.tool.parameters().any(|it| matches!(it.form(), Form::Lines));
        if takes_lines && (self.query.is_empty() || self.query == ["-"]) {
            ensure!(
                !std::io::stdin().is_terminal(),
                "give the query as an argument, or pipe it in"
            );
            let mut bytes = Vec::new();
            std::io::stdin().take(64 << 20).read_to_end(&mut bytes)?;
            return Ok(decode(bytes, None)?.text);
        }
        let from_root = |word: &String| {
            let path = Place::parse(word).filter(|_| TAKE_PATHS.contains(&self.tool.name))?.path;
            Some(as_tools_spell(path, sessions)? + word.trim().strip_prefix(path)?)
        };
        let words: Vec<String> =
            self.query.iter().map(|word| from_root(word).unwrap_or_else(|| word.clone())).collect();
        Ok(words.join(if takes_lines { "\n" } else { " " }))
    }
}

/// An existing path from the current folder: from the root, or absolute if it lies in another work tree.
fn as_tools_spell(path: &str, sessions: &Sessions) -> Option<String> {
    let (found, root) = (dunce::canonicalize(path).ok()?, &sessions.home.project.root);
    if sessions.work_trees().holding(&found).is_some_and(|project| project.root != *root) {
        return found.into_os_string().into_string().ok();
    }
    Some(format!("./{}", root.below(&found)?))
}

fn paint(style: Style) -> anstyle::Style {
    match style {
        Style::Plain => anstyle::Style::new(),
        Style::Heading => anstyle::Style::new().bold(),
        Style::Path => AnsiColor::Magenta.on_default(),
        Style::Number => AnsiColor::Green.on_default(),
        Style::Name => AnsiColor::Cyan.on_default(),
        Style::Remark => AnsiColor::Yellow.on_default(),
    }
}
