//! Finds the source files under some paths, and works on them in parallel.

use std::collections::HashSet;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use crate::source::FileKind;
use crate::{Error, Source};

/// Runs `work` on each file in `paths` and on the source files in each folder, less those that Git
/// would ignore. The results are in order of name, each with the path that it is about.
pub fn for_each_source<T: Send>(
    paths: &[PathBuf],
    work: impl Fn(&Source) -> Result<T, Error> + Sync,
) -> Vec<(PathBuf, Result<T, Error>)> {
    let (mut files, mut results) = (vec![], vec![]);
    for path in paths {
        let errors = find_sources(path, &mut files);
        results.extend(errors.into_iter().map(|error| (path.clone(), Err(error))));
    }
    if paths.len() > 1 {
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
    }

    let next = AtomicUsize::new(0);
    let worker = || {
        let mut results = vec![];
        while let Some(file) = files.get(next.fetch_add(1, Ordering::Relaxed)) {
            results.push((file.clone(), Source::read(file).and_then(|source| work(&source))));
        }
        results
    };
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(files.len());
    thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(worker)).collect();
        for worker in workers {
            results.extend(worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        }
    });
    results.sort_by(|a, b| a.0.cmp(&b.0));
    results
}

fn find_sources(path: &Path, files: &mut Vec<PathBuf>) -> Vec<Error> {
    if !path.is_dir() {
        files.push(path.into());
        return vec![];
    }
    let (known, mut errors) = (files.len(), vec![]);
    for entry in ignore::WalkBuilder::new(path).require_git(false).build() {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                files.extend(Some(entry.into_path()).filter(|path| FileKind::of(path).is_some()));
            }
            Ok(_) => {}
            Err(error) => errors.push(error.into()),
        }
    }
    if files.len() == known && errors.is_empty() {
        errors.push(Error::NoSources);
    }
    errors
}
