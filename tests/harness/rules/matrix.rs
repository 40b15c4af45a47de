//! Hands witnesses to the scripts of tests/matrix, which compile them.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use atomcc_tests::bin_dir;
use serde_json::{Value, json};

use crate::processors::NamedProcessor;

/// Witnesses, grouped by the flags of the `llc` that is to compile them.
#[derive(Default)]
pub struct Batches(BTreeMap<(&'static str, &'static str, &'static str, bool), Vec<Value>>);

impl Batches {
    pub fn add(&mut self, on: &'static NamedProcessor, unoptimized: bool, witness: Value) {
        let batch = self.0.entry((on.triple, &on.cpu, &on.features, unoptimized)).or_default();
        if !batch.contains(&witness) {
            batch.push(witness);
        }
    }

    /// The script's failures, one to a line.
    pub fn check(&self, script: &str) -> Result<(), String> {
        let batches = self.0.iter().map(|((triple, cpu, features, unoptimized), witnesses)| {
            json!({
                "processor": {
                    "triple": triple, "cpu": cpu, "features": features, "unoptimized": unoptimized,
                },
                "witnesses": witnesses,
            })
        });
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, batches.collect::<Value>().to_string()).unwrap();

        let tests = Path::new(env!("CARGO_MANIFEST_DIR"));
        let tools = [bin_dir().into(), env!("LLVM_BIN_DIR").into()];
        let path = env::var_os("PATH").unwrap_or_default();
        let done = Command::new("python3")
            .env("PATH", env::join_paths(tools.into_iter().chain(env::split_paths(&path))).unwrap())
            .arg("-B")
            .arg(tests.join("matrix").join(script))
            .arg("--ptxas")
            .arg(tests.join("../target/sdk/cuda/bin/ptxas"))
            .arg("--nvdisasm")
            .arg(tests.join("../target/sdk/nvdisasm/bin/nvdisasm"))
            .arg(file.path())
            .output()
            .expect("python3 runs");
        print!("{}", String::from_utf8_lossy(&done.stdout));
        if done.status.success() {
            Ok(())
        } else {
            Err(String::from_utf8_lossy(&done.stderr).into())
        }
    }
}
