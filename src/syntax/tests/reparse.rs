use proptest::prelude::*;

use super::*;
use crate::syntax::{Previous, Reuse};

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_reparse_gives_the_facts_of_a_fresh_parse(
        cases in prop::collection::vec(prop::sample::select(corpus()), 1..4),
        mutations in prop::collection::vec(mutation(), 1..8),
    ) {
        let mut source: String = cases.into_iter().map(|(_, source)| source).collect();
        let (mut reader, mut previous, rules) = (Reader::new(Queries::built_in()), None, MacroRules::default());
        reader.reread(&source, &rules, &mut previous);
        for change in mutations {
            mutate(&mut source, change);
            prop_assert_eq!(reader.reread(&source, &rules, &mut previous).0, read(&source));
        }
    }
}

#[test]
fn a_reparse_shares_the_nodes_that_an_edit_did_not_touch() {
    let source = |last: &str| {
        format!(
            "namespace first {{ class Kept {{ int a; int b; }}; }}\nint second() {{ return 1; }}\n{last}\n"
        )
    };
    let (mut reader, mut previous, rules) =
        (Reader::new(Queries::built_in()), None, MacroRules::default());
    let mut reread = |text: &str| {
        let reuse = reader.reread(text, &rules, &mut previous).1;
        let tree = previous.as_ref().map(|previous: &Previous| previous.tree.clone()).unwrap();
        let class = tree.root_node().descendant_for_byte_range(25, 26).unwrap().id();
        (reuse, class, tree)
    };
    // The trees are kept, so that an equal id cannot be a freed address used again.
    let (first, edited) = (reread(&source("int third;")), reread(&source("void other();")));
    assert_eq!((first.0, edited.0), (Reuse::None, Reuse::Edited));
    assert_eq!(first.1, edited.1);
    assert_eq!(
        reread(&source("void other();").replace("return 1", "return 1 + 2")).0,
        Reuse::Whole
    );
}
