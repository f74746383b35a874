//! What is known of macros whose definitions are outside the tree, or of no use: `#define` lines that say what they declare.

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;

use super::Definition;
use crate::syntax::text::words::is_word_byte;

static FRAMEWORKS: LazyLock<Descriptions> = LazyLock::new(|| {
    let mut all = Descriptions::default();
    for line in
        include_str!("frameworks.def").replace("\\\n", "").lines().filter(|it| it.starts_with('#'))
    {
        all.add(line).expect("the built-in descriptions are well formed");
    }
    all
});

#[derive(Debug, Clone, Default)]
pub struct Descriptions {
    /// As they were given.
    pub lines: Vec<String>,
    by_name: HashMap<String, Arc<Definition>>,
    /// Those whose names end in `*`, the longest first.
    by_prefix: Vec<(String, Arc<Definition>)>,
    /// For a class template, the bases that it has with some arguments.
    bases: HashMap<String, Arc<Definition>>,
}

impl Descriptions {
    pub fn of_frameworks() -> &'static Self {
        &FRAMEWORKS
    }

    /// The `#define` may be left out. Returns what is wrong with the line.
    pub fn add(&mut self, line: &str) -> Result<(), &'static str> {
        let text = line.trim().trim_start_matches("#define").trim_start();
        let (name, rest) = text.split_at(text.bytes().take_while(|&it| is_word_byte(it)).count());
        if name.is_empty() {
            return Err("it must begin with the macro's name");
        }
        let (is_prefix, rest) = rest.strip_prefix('*').map_or((false, rest), |rest| (true, rest));
        let is_template = rest.starts_with('<');
        let length = match rest.starts_with('(') || is_template {
            true => {
                1 + rest
                    .find(if is_template { '>' } else { ')' })
                    .ok_or("its parameters are not closed")?
            }
            false => 0,
        };
        let parameters =
            if length > 0 { format!("({})", &rest[1..length - 1]) } else { String::new() };
        let definition = Arc::new(Definition {
            is_description: true,
            ..Definition::new(&parameters, &rest[length..])
        });
        if is_template {
            self.bases.insert(name.into(), definition);
        } else if is_prefix {
            self.by_prefix.insert(0, (name.into(), definition));
            self.by_prefix.sort_by_key(|(prefix, _)| std::cmp::Reverse(prefix.len()));
        } else {
            self.by_name.insert(name.into(), definition);
        }
        self.lines.push(line.into());
        Ok(())
    }

    pub fn of_macro(&self, name: &str) -> Option<&Arc<Definition>> {
        let by_prefix =
            || self.by_prefix.iter().find(|(prefix, _)| name.starts_with(prefix)).map(|it| &it.1);
        self.by_name.get(name).or_else(by_prefix)
    }

    pub fn of_base(&self, template: &str) -> Option<&Arc<Definition>> {
        self.bases.get(template)
    }
}
