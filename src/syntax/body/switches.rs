//! The `switch` statements of a body, with their labels.

use super::expressions::Builder;
use super::nodes::Node;
use super::{BodyCapture, Destination, Id};

#[derive(Debug)]
pub struct Switch {
    /// The bytes of the code that it takes.
    pub offsets: std::ops::Range<u32>,
    pub subject: Option<Id>,
    /// The value of each `case`.
    pub labels: Vec<Id>,
    pub has_default: bool,
}

impl<'tree> Builder<'_, 'tree> {
    pub fn switches(&mut self, captured: &[(BodyCapture, Node<'tree>)]) -> Vec<Switch> {
        let (mut all, mut open): (Vec<Switch>, Vec<usize>) = (Vec::new(), Vec::new());
        for &(capture, node) in captured {
            if !matches!(capture, BodyCapture::Switch | BodyCapture::Case) {
                continue;
            }
            let start = self.offset(node);
            while open.pop_if(|&mut at| all[at].offsets.end <= start).is_some() {}
            if capture == BodyCapture::Switch {
                let value = node.field("condition").and_then(|it| it.field("value"));
                let subject = value.map(|it| self.lower(it));
                self.body.targets.extend(subject.map(|it| (it, Destination::Number)));
                let end = self.thinned.tokens[self.tokens(node).end - 1].end;
                open.push(all.len());
                all.push(Switch {
                    offsets: start..end,
                    subject,
                    labels: Vec::new(),
                    has_default: false,
                });
            } else if let Some(&at) = open.last() {
                match node.field("value") {
                    Some(value) => all[at].labels.push(self.lower(value)),
                    None => all[at].has_default = true,
                }
            }
        }
        all
    }
}
