//! Gathers a command's arguments from everywhere that Clang would, and makes Clang's of them.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::arguments::{self, is_ours, respell, value};
use crate::clang::Clang;
use crate::config::{self, Config};
use crate::response_file::Quoting;
use crate::{link, plugin};

/// One command's arguments. It must outlive the Clang that is given them.
pub struct CommandLine {
    /// For Clang.
    pub arguments: Vec<OsString>,
    /// As the user wrote them, with the contents of configuration and response files.
    pub words: Vec<OsString>,
    /// The configuration files that were read.
    pub files: Vec<PathBuf>,
    _respelt_config: Option<File>,
}

impl CommandLine {
    /// For a command that runs in `here`. It loads `plugin`, unless it names one itself.
    pub fn new(
        clang: &Clang,
        plugin: Option<&Path>,
        given: &[OsString],
        here: &Path,
    ) -> Result<Self> {
        // Clang's inner tools are only recognised as the first argument.
        if given.first().is_some_and(|first| value(first, "-cc1").is_some()) {
            let load = plugin.filter(|_| given[0] == "-cc1").map(|it| ["-load".into(), it.into()]);
            let arguments = given.iter().cloned().chain(load.into_iter().flatten()).collect();
            return Ok(Self { arguments, words: vec![], files: vec![], _respelt_config: None });
        }
        let quoting = Quoting::of(given);
        let given: Vec<_> = given.iter().flat_map(|word| quoting.drain_pipe(word)).collect();
        let contents = |word| quoting.expand(word).unwrap_or_else(|| vec![word.into()]);
        let expanded: Vec<_> = given.iter().map(|word| contents(word)).collect();
        let words = expanded.concat();

        let names_plugin = |word: &OsStr| plugin::named_by(word, "-fplugin=").is_some();
        let links = link::may_link(&words);
        let config = Config::read(clang, &words, here, |word| {
            is_ours(word) || names_plugin(word) || (links && link::is_sign_of_lto(word))
        })?;
        let replaces_config = config.words.iter().any(|word| is_ours(word));
        let is_config = |word: &OsStr| word == "--config" || value(word, "--config=").is_some();
        let changes = |word: &OsString| is_ours(word) || (replaces_config && is_config(word));

        // A response file stays a file, however long, unless something in it must change.
        let mut kept = vec![];
        for (word, contents) in given.iter().zip(expanded) {
            kept.extend(if contents.iter().any(changes) { contents } else { vec![word.clone()] });
        }
        let mut arguments = clang.leading_arguments();
        let mut respelt_config = None;
        if replaces_config {
            let (file, options) = config::replacement(&respell(&config.words))?;
            respelt_config = Some(file);
            arguments.extend(options);
            let others = arguments::groups(&kept).filter(|option| !is_config(&option[0]));
            kept = others.flatten().cloned().collect();
        }
        let words = [config.words, words].concat();
        // A build that also suits stock Clang names a plugin itself, and two copies would clash.
        if !words.iter().any(|word| names_plugin(word)) {
            arguments.extend(plugin.map(arguments::load));
        }
        arguments.extend(respell(&kept));
        Ok(Self { arguments, words, files: config.files, _respelt_config: respelt_config })
    }

    /// Adds options after the user's.
    pub fn add(&mut self, options: impl IntoIterator<Item = OsString>) {
        let end = arguments::options(&self.arguments).map(<[_]>::len).sum::<usize>();
        self.arguments.splice(end..end, options);
    }
}
