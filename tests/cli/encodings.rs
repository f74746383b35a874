use serde_json::json;

use crate::sandbox::{Sandbox, strings};
use crate::server::Server;

const SOURCE: &str = "// WORD\nconst char *text = \"WORD\";\n\nint after() {\n  return 1;\n}\n";

#[test]
fn files_however_saved_give_the_same_facts_and_text() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let (western, asian) = (SOURCE.replace("WORD", "Größe €"), SOURCE.replace("WORD", "表示"));
    let marked = format!("\u{FEFF}{asian}");
    let saved: [(&str, &str, Vec<u8>); 12] = [
        ("plain.cc", &asian, asian.clone().into()),
        ("bom.cc", &asian, marked.clone().into()),
        ("le-bom.cc", &asian, utf16(&marked.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("be-bom.cc", &asian, utf16(&marked, u16::to_be_bytes)),
        ("le.cc", &asian, utf16(&asian, u16::to_le_bytes)),
        ("be.cc", &asian, utf16(&asian, u16::to_be_bytes)),
        ("1252.cc", &western, encoding_rs::WINDOWS_1252.encode(&western).0.into()),
        ("sjis/a.cc", &asian, encoding_rs::SHIFT_JIS.encode(&asian).0.into()),
        ("gbk/a.cc", &asian, encoding_rs::GBK.encode(&asian).0.into()),
        ("cr.cc", &asian, asian.replace('\n', "\r").into()),
        ("mixed.cc", &asian, asian.replacen('\n', "\r", 1).replacen('\n', "\r\n", 2).into()),
        ("unended.cc", &asian, asian.trim_end().into()),
    ];
    let sandbox = Sandbox::new(&[
        ("sjis/indexer_config.json", r#"{"encoding": "Shift-JIS"}"#),
        ("gbk/indexer_config.json", r#"{"encoding": "cp936"}"#),
    ]);
    saved.iter().for_each(|(file, _, bytes)| sandbox.write(file, bytes));
    let mut server = Server::start(&sandbox, "");
    for (file, text, _) in &saved {
        let outline = server.json("get_file_structure", json!({"file": file}))["outline"].clone();
        assert_eq!(
            strings(&outline, "signature"),
            [text.lines().nth(1).unwrap(), "int after()"],
            "{file}"
        );
        assert_eq!(strings(&outline, "endLine"), ["2", "6"], "{file}");
        let numbered: Vec<String> =
            (1..).zip(text.lines()).map(|(number, line)| format!("{number:04}: {line}")).collect();
        assert_eq!(
            server.read("read_range", json!({"file": file, "startLine": 1, "endLine": 9})).1,
            numbered.join("\n"),
            "{file}"
        );
    }
    assert_eq!(server.json("search_source", json!({"query": "表示"}))["returnedMatches"], 22);
}
