//! Who wrote each option that is in force at a site. Only a report and `-fatomic-check` ask.

use std::collections::HashMap;

use atomcc_codegen::record::{Origin, Setting};
use atomcc_pragma::AtomicOptions;

use crate::bridge::{Clang, Loc};
use crate::pragmas::Pragmas;

#[derive(Default)]
pub struct Origins {
    attributes: HashMap<Loc, AtomicOptions>,
    /// What is written around each site, outermost first.
    sites: HashMap<u32, Vec<Written>>,
}

#[derive(Clone, Copy)]
struct Written {
    options: AtomicOptions,
    origin: Origin,
    at: Loc,
}

impl Origins {
    pub fn add_attribute(&mut self, at: Loc, options: AtomicOptions) {
        self.attributes.insert(at, options);
    }

    pub fn add_site(&mut self, site: u32, blocks: impl Iterator<Item = Loc>, pragmas: &Pragmas) {
        let mut around = vec![];
        for block in blocks {
            let attribute =
                self.attributes.get(&block).map(|&options| (Origin::Attribute, (block, options)));
            let written = pragmas.of_block(block).into_iter().flat_map(|block| &block.written);
            let all = attribute.into_iter().chain(written.map(|&pragma| (Origin::Pragma, pragma)));
            around.extend(all.map(|(origin, (at, options))| Written { options, origin, at }));
        }
        self.sites.insert(site, around);
    }

    /// Each of the options in force, with the strongest layer that has that setting.
    pub fn settings(
        &self,
        clang: Clang,
        in_force: AtomicOptions,
        command_line: AtomicOptions,
        site: u32,
        call: Option<u32>,
    ) -> Vec<Setting> {
        let around = |site| self.sites.get(&site).map_or(&[][..], Vec::as_slice);
        let own = around(site);
        // A caller beats the attributes that are outside the wrapper's pragmas.
        let (weak, strong) =
            own.split_at(own.iter().take_while(|by| by.origin == Origin::Attribute).count());
        let flags =
            [Written { options: command_line, origin: Origin::CommandLine, at: Loc::NOWHERE }];
        let layers = [
            (&flags[..], false),
            (weak, false),
            (call.map_or(&[][..], around), true),
            (strong, false),
        ];
        let describe = |setting @ (name, value)| {
            let sets = |written: &&Written| written.options.settings().any(|own| own == setting);
            let found = (layers.iter().rev())
                .find_map(|&(layer, passed)| Some((layer.iter().rfind(sets)?, passed)));
            let location = found.and_then(|(written, _)| clang.locate(written.at));
            Setting {
                from_caller: found.is_none_or(|(_, passed)| passed),
                line: location.as_ref().map(|place| place.line),
                file: location.map(|place| place.file),
                ..Setting::new(name, value, found.map_or(Origin::Wrapper, |(by, _)| by.origin))
            }
        };
        in_force.settings().filter(|&(name, _)| name != "inherit").map(describe).collect()
    }
}
