//! Helpers that make workspaces, flags and configurations for unit tests, without running cargo.

use super::config::CargoConfig;
use super::{CargoFlags, Workspace};
use crate::files::tests::Folder;
use crate::process::Finished;
use camino::Utf8Path;
use cargo_metadata::{Package, Target};
use clap::Parser;
use serde_json::json;
use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

/// A workspace in which every package is a default member.
pub fn workspace(root: &Utf8Path, packages: Vec<Package>) -> Workspace {
    Workspace {
        root: root.to_owned(),
        target_folder: root.join("target"),
        build_folder: root.join("target"),
        default_members: packages.iter().map(|package| package.id.clone()).collect(),
        packages,
    }
}

/// A package of version 1.0.0, with no targets yet.
pub fn package(name: &str, folder: &Utf8Path) -> Package {
    let package = json!({
        "name": name,
        "version": "1.0.0",
        "id": format!("path+file://{folder}#{name}@1.0.0"),
        "manifest_path": folder.join("Cargo.toml"),
        "dependencies": [],
        "features": {},
        "targets": [],
    });
    serde_json::from_value(package).unwrap()
}

/// `kind` is as `cargo metadata` writes it, such as `lib` or `custom-build`.
pub fn target(name: &str, kind: &str, root_file: &Utf8Path) -> Target {
    let target = json!({
        "name": name,
        "kind": [kind],
        "crate_types": [kind],
        "src_path": root_file,
        "edition": "2024",
    });
    serde_json::from_value(target).unwrap()
}

/// Parses arguments that are separated by spaces.
pub fn flags(arguments: &str) -> CargoFlags {
    #[derive(Parser)]
    #[command(no_binary_name = true)]
    struct Arguments {
        #[command(flatten)]
        flags: CargoFlags,
    }
    Arguments::try_parse_from(arguments.split_whitespace()).unwrap().flags
}

/// The configuration that cargo would see in `folder/app`, with only these variables and no cargo home.
pub fn config_in(folder: &Folder, variables: &[(&str, &str)], overrides: &[String]) -> CargoConfig {
    let mut environment = BTreeMap::from([("CARGO_HOME".to_owned(), "none".to_owned())]);
    environment.extend(variables.iter().map(|(name, value)| (name.to_string(), value.to_string())));
    CargoConfig::load_in(folder.join("app").into(), environment, overrides).unwrap()
}

/// A process that has exited with `code`.
pub fn finished(code: i32, stdout: &str, stderr: &str) -> Finished {
    Finished { status: ExitStatus::from_raw(code << 8), stdout: stdout.to_owned(), stderr: stderr.to_owned() }
}
