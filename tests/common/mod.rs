//! A folder in which rllc and the real llc can be run and compared.
#![allow(dead_code, reason = "each test file uses a part")]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;

use rllc::llc::Llc;
use serde_json::Value;
use tempfile::TempDir;

pub const RLLC: &str = env!("CARGO_BIN_EXE_rllc");

/// The one that rllc would choose, so that `RLLC_LLC` selects the release under test.
pub static LLC: LazyLock<Llc> = LazyLock::new(|| Llc::probe(&rllc::llc::find().unwrap()).unwrap());

/// llc gets this wrong on gfx900 in every release, so that rllc has to repair it.
pub const NEEDS_REPAIR: &str = r#"target triple = "amdgcn-amd-amdhsa"
define i32 @high_byte(i16 %x, i32 %y) {
  %shifted = ashr i16 %x, 8
  %wide = zext i16 %shifted to i32
  %sum = add i32 %wide, %y
  ret i32 %sum
}
"#;

pub const OPTIMAL: &str = r#"target triple = "amdgcn-amd-amdhsa"
define i32 @twice(i32 %x) {
  %sum = add i32 %x, %x
  ret i32 %sum
}
"#;

pub struct Sandbox {
    root: TempDir,
    pub llc: PathBuf,
}

impl Sandbox {
    /// The working folder holds `module` as `in.ll`.
    pub fn new(module: &str) -> Self {
        let sandbox = Self { root: tempfile::tempdir().unwrap(), llc: LLC.path.clone() };
        for folder in ["work", "tmp"] {
            fs::create_dir(sandbox.root.path().join(folder)).unwrap();
        }
        sandbox.write("in.ll", module);
        sandbox
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.path().join("work").join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        text(&fs::read(self.path(name)).unwrap())
    }

    /// From now on, llc is a script that first looks for a shell `case` that matches its arguments.
    pub fn intercept(&mut self, cases: &str) {
        self.llc = self.path("../llc");
        self.write(
            "../script",
            format!("#!/bin/sh\ncase \"$*\" in\n{cases}\nesac\nexec '{}' \"$@\"\n", LLC.path.display()),
        );
        // Another test's child could inherit a file that we hold open for writing, and make it unfit to run.
        assert!(Command::new("cp").arg(self.path("../script")).arg(&self.llc).status().unwrap().success());
        fs::set_permissions(&self.llc, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// `line` is split at spaces.
    pub fn command(&self, program: impl AsRef<Path>, line: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(line.split_whitespace()).current_dir(self.path("")).stdin(Stdio::null());
        command.env("RLLC_LLC", &self.llc).env("RLLC_FLAGS", "--rllc-cache=off").env("LLVM_DISABLE_SYMBOLIZATION", "1");
        command.env("RLLC_CACHE_DIR", env!("CARGO_TARGET_TMPDIR")).env("TMPDIR", self.path("../tmp"));
        command
    }

    pub fn rllc(&self, line: &str) -> assert_cmd::Command {
        self.command(RLLC, line).into()
    }

    pub fn stock(&self, line: &str) -> Output {
        self.command(&LLC.path, line).output().unwrap()
    }

    /// The standard output of a quiet, successful run.
    pub fn compile(&self, line: &str) -> Vec<u8> {
        self.rllc(line).assert().success().stderr("").get_output().stdout.clone()
    }

    pub fn report(&self, line: &str) -> Value {
        self.rllc(&format!("--rllc-report=../report.json {line}")).output().unwrap();
        serde_json::from_str(&self.read("../report.json")).unwrap()
    }

    /// The names in the working and the temporary folder.
    pub fn files(&self) -> Vec<String> {
        let entries = ["", "../tmp"].into_iter().flat_map(|folder| fs::read_dir(self.path(folder)).unwrap());
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().display().to_string()).collect();
        names.sort();
        names
    }
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
