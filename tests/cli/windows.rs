//! What only Windows does to paths and locks.

use crate::sandbox::Sandbox;
use crate::server::{Process, Server};

#[test]
fn a_file_is_indexed_once_however_its_name_is_cased() {
    let sandbox = Sandbox::new(&[("src/oven.cc", "void Bake() {}\n")]);
    sandbox.run("build");
    sandbox.write("src/oven.cc", "void Roast() {}\n");
    sandbox.run(r"update --changed-file SRC\Oven.cc");
    sandbox.assert_equals_fresh_build("");
}

#[test]
fn a_path_of_over_260_characters_is_read() {
    let path = format!("{}a.cc", "a-folder-with-a-long-name/".repeat(12));
    let sandbox = Sandbox::new(&[(&path, "void Deep() {}\n")]);
    assert!(sandbox.run("show Deep").contains("void Deep() {}"));
}

#[test]
fn a_lock_excludes_a_second_watcher_and_a_served_index_is_replaced() {
    let sandbox = Sandbox::bakery();
    let _watcher = Process::watcher(&sandbox, "");
    assert!(sandbox.refusal("watch", 1).contains("another process is watching"));
    let mut server = Server::start(&sandbox, "");
    assert!(server.find("Fresh").is_empty());
    sandbox.write("new.cc", "void Fresh() {}\n");
    sandbox.run("build");
    assert_eq!(server.find("Fresh"), ["new.cc:1"]);
}
