//! The cache of parsed bodies, in the terms of the management API. It is in memory, and so has one version.

use std::path::Path;
use std::time::SystemTime;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::navigate::{cache_contents, clear_cache};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const MOST_GRAPHS: usize = 100;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Keep {
    keep_parser_versions: Option<Vec<String>>,
    keep_resolver_versions: Option<Vec<String>>,
    keep_current: Option<bool>,
    dry_run: Option<bool>,
}

fn utc(time: SystemTime) -> String {
    jiff::Timestamp::try_from(time).unwrap_or_default().strftime("%Y-%m-%d %H:%M:%S").to_string()
}

pub fn stats() -> Value {
    let (bodies, graphs) = cache_contents();
    let [newest, oldest] =
        [graphs.first(), graphs.last()].map(|graph| graph.map(|it| utc(it.time)));
    let resolver = json!({"version": VERSION, "graphResults": graphs.len(), "oldestUpdatedAt": oldest, "newestUpdatedAt": newest});
    let mut parser = resolver.clone();
    parser["astExtracts"] = bodies.into();
    let listed = graphs.iter().take(MOST_GRAPHS).map(|graph| {
        json!({
            "functionSymbolId": graph.function, "graphFingerprint": format!("{:032x}", graph.key), "parserVersion": VERSION,
            "resolverVersion": VERSION, "updatedAt": utc(graph.time), "edgeCount": graph.edges,
        })
    });
    json!({
        "astExtracts": bodies, "graphResults": graphs.len(), "graphEdges": graphs.iter().map(|it| it.edges).sum::<usize>(),
        "oldestUpdatedAt": oldest, "newestUpdatedAt": newest,
        "parserVersions": Vec::from_iter((bodies > 0).then_some(parser)),
        "resolverVersions": Vec::from_iter((!graphs.is_empty()).then_some(resolver)),
        "edgeCountsByGraph": listed.collect::<Vec<_>>(),
    })
}

/// An empty list puts no constraint on its kind of version.
pub fn prune(keep: Keep, index_root: &Path) -> Result<Value, &'static str> {
    let (keeps_current, is_dry) =
        (keep.keep_current.unwrap_or(false), keep.dry_run.unwrap_or(true));
    let [parsers, resolvers] =
        [keep.keep_parser_versions, keep.keep_resolver_versions].map(|named| {
            let mut kept: Vec<String> = named
                .unwrap_or_default()
                .into_iter()
                .chain(keeps_current.then(|| VERSION.into()))
                .collect();
            kept.sort();
            kept.dedup();
            kept
        });
    if parsers.is_empty() && resolvers.is_empty() {
        return Err("say what to keep: keepCurrent, keepParserVersions or keepResolverVersions");
    }
    let drops =
        |kept: &[String]| !kept.is_empty() && !kept.iter().any(|version| version == VERSION);
    let (drops_bodies, drops_graphs, before) =
        (drops(&parsers), drops(&parsers) || drops(&resolvers), stats());
    if drops_graphs && !is_dry {
        clear_cache(drops_bodies);
    }
    let count =
        |key: &str, is_dropped: bool| if is_dropped { before[key].clone() } else { 0.into() };
    Ok(json!({
        "indexRoot": index_root, "dryRun": is_dry, "keepCurrent": keeps_current,
        "keepParserVersions": parsers, "keepResolverVersions": resolvers,
        "currentVersions": {"parserVersions": [VERSION], "resolverVersions": [VERSION]},
        "pruned": {
            "astExtractsPruned": count("astExtracts", drops_bodies),
            "graphResultsPruned": count("graphResults", drops_graphs), "graphEdgesPruned": count("graphEdges", drops_graphs),
        },
        "before": before, "after": stats(),
    }))
}
