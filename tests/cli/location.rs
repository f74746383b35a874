//! Which project a command means when it is run below the root.

use crate::sandbox::{Sandbox, text};

#[test]
fn commands_find_the_index_above_the_current_folder() {
    let sandbox = Sandbox::bakery();
    sandbox.run("build");
    let below = |arguments: &str| {
        let mut command = sandbox.command(arguments);
        let output = command.current_dir(sandbox.root.join("src")).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", text(&output.stderr));
        text(&output.stdout)
    };
    for command in ["summary", "diagnostics", "export --kind symbols --output -"] {
        assert_eq!(below(command), sandbox.run(command));
    }
    sandbox.write("include/new.h", "void Fresh();\n");
    below("update");
    assert!(sandbox.indexed().contains(&"include/new.h".into()));
}
