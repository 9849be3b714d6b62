//! What every kind of build starts from.

use crate::workspace::{CargoFlags, Toolchain, Workspace};

/// The project, and how the user wants it built.
pub struct Project {
    pub workspace: Workspace,
    pub toolchain: Toolchain,
    pub flags: CargoFlags,
    /// The `cfg` options that the user wants set in the workspace's crates.
    pub extra_cfgs: Vec<String>,
}
