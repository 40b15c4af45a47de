//! Finds the variable at an address of a process that has ended.

use std::collections::HashMap;
use std::fs::{self, File};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use atomcc_audit::Variables;

use super::file::Process;

/// Each file's symbols and date, read once.
#[derive(Default)]
pub struct Names(HashMap<String, Option<(Variables, SystemTime)>>);

impl Names {
    /// The name and the offset. `None` on the heap or a stack, and if the file is gone, stripped
    /// or built anew.
    pub fn at(&mut self, process: &Process, address: u64) -> Option<(String, u64)> {
        let below = process.objects.iter().filter(|object| object.base <= address);
        let object = below.max_by_key(|object| object.base)?;
        let known = self.0.entry(object.path.clone()).or_insert_with(|| read(&object.path));
        let (variables, _) = known.as_ref().filter(|(_, built)| *built <= start_of(process))?;
        variables.at(address - object.base)
    }
}

pub fn start_of(process: &Process) -> SystemTime {
    UNIX_EPOCH + Duration::from_nanos(process.started_ns)
}

fn read(path: &str) -> Option<(Variables, SystemTime)> {
    let status = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some((Variables::read(&File::open(path).ok()?).ok()?, status.modified().ok()?))
}
