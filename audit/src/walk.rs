//! Tells what a file is by its first bytes, and opens what it contains.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use object::elf;
use object::read::archive::ArchiveFile;

use crate::blob::Blob;
use crate::container::{Image, bundle, fatbin, offload};
use crate::elf::Elf;
use crate::error::{Error, Result};
use crate::report::{Options, Report, Unread};
use crate::{isa, nvidia, sweep};

/// An archive holds an object, whose section holds a compressed bundle, which holds a bundle...
const DEEPEST_CONTAINER: usize = 8;
/// PTX may start with this much of comments.
const HEAD: u64 = 16 << 10;
/// What comes through a pipe is held in memory, up to this size.
const LARGEST_STREAM: u64 = 1 << 30;

const DEVICE_SECTIONS: [&str; 4] =
    [".nv_fatbin", "__nv_relfatbin", ".hip_fatbin", ".llvm.offloading"];

/// Audits a file. A part of it that cannot be read is in [`Report::unread`].
pub fn read_file(path: &Path, options: Options) -> Result<Report> {
    let (file, name) = (File::open(path)?, path.display().to_string());
    if file.metadata()?.is_file() {
        return Walk::read_whole(Blob::of_file(&file)?, &name, path.parent(), options);
    }
    let mut bytes = vec![];
    if file.take(LARGEST_STREAM).read_to_end(&mut bytes)? as u64 == LARGEST_STREAM {
        return Err(io::Error::other("more than 1 GiB must come as a file").into());
    }
    read_bytes(&name, &bytes, options)
}

/// [`read_file`], for a file in memory.
pub fn read_bytes(name: &str, bytes: &[u8], options: Options) -> Result<Report> {
    Walk::read_whole(Blob::Memory(bytes), name, None, options)
}

struct Walk<'a> {
    options: Options,
    /// Where a thin archive's members are.
    folder: Option<&'a Path>,
    depth: usize,
    report: Report,
}

type Open = fn(Blob) -> Result<(Vec<Image>, u64)>;

impl Walk<'_> {
    fn read_whole(
        blob: Blob,
        name: &str,
        folder: Option<&Path>,
        options: Options,
    ) -> Result<Report> {
        let mut walk = Walk { options, folder, depth: 0, report: Report::default() };
        walk.read(blob, name)?;
        Ok(walk.report)
    }

    fn read(&mut self, blob: Blob, name: &str) -> Result<()> {
        if self.depth > DEEPEST_CONTAINER {
            return Err(Error::damaged("its containers are nested too deeply"));
        }
        if blob.starts_with(&elf::ELFMAG) {
            return self.read_elf(blob, name);
        } else if blob.starts_with(b"!<arch>\n") || blob.starts_with(b"!<thin>\n") {
            return self.read_archive(blob, name);
        } else if opener(blob).is_some() {
            return self.read_containers(blob, name);
        }
        let head = blob.window(0, HEAD).read()?;
        if !nvidia::is_ptx(&crate::blob::c_string(&head)) {
            return Err(Error::Foreign(foreign(&head)));
        }
        self.report.append(nvidia::read_ptx(blob, name, self.options)?);
        Ok(())
    }

    /// Reads a part of a file, which is unread if that fails.
    fn part(&mut self, name: &str, read: impl FnOnce(&mut Self) -> Result<()>) {
        self.depth += 1;
        if let Err(error) = read(self) {
            self.report.unread.push(Unread::object(name, error));
        }
        self.depth -= 1;
    }

    fn read_elf(&mut self, blob: Blob, name: &str) -> Result<()> {
        let elf = Elf::parse(blob)?;
        let unknown = |what| Error::Foreign(format!("it is for an unknown processor ({what})"));
        let processor = match elf.machine {
            elf::EM_X86_64 => isa::X86,
            elf::EM_AARCH64 => isa::AARCH64,
            elf::EM_RISCV => isa::RISCV,
            elf::EM_AMDGPU => isa::amdgpu(elf.flags)
                .ok_or_else(|| unknown(format!("AMD GPU {:#x}", elf.flags & 0xFF)))?,
            elf::EM_CUDA => {
                self.report.append(nvidia::read_cubin(blob, name, self.options)?);
                return Ok(());
            }
            other => return Err(unknown(format!("ELF machine {}", other.0))),
        };
        let has_code = elf.code().any(|section| section.data.len() > 0);
        if !has_code && elf.sections.iter().any(|it| it.name.starts_with(".gnu.lto_.decls")) {
            return Err(Error::Foreign(format!("it holds GCC's IR, {LINK_IT}")));
        } else if !has_code && elf.code().any(|section| section.kind == elf::SHT_NOBITS) {
            return Err(Error::Foreign("it holds only debug info: audit the program".into()));
        }
        self.report.append(sweep::read(&elf, processor, name, self.options)?);

        for section in elf.sections.iter().filter(|section| section.data.len() > 0) {
            if DEVICE_SECTIONS.contains(&section.name.as_str()) {
                self.part(name, |walk| walk.read_containers(section.data, name));
            } else if let Some(target) = section.name.strip_prefix(bundle::MAGIC)
                && !target.starts_with("host")
            {
                let name = format!("{name}({})", bundle::label(target));
                self.part(&name, |walk| walk.read(section.data, &name));
            }
        }
        Ok(())
    }

    fn read_archive(&mut self, blob: Blob, name: &str) -> Result<()> {
        let cache = blob.cached();
        for member in ArchiveFile::parse(&cache)?.members() {
            let member = member?;
            let path = Path::new(OsStr::from_bytes(member.name()));
            let name = format!("{name}({})", path.display());
            let (at, size) = member.file_range();
            if !member.is_thin() {
                let data = blob.slice(at, size, "an archive's member")?;
                // rustc keeps a crate's metadata among its objects.
                if !member.name().ends_with(b".rmeta") {
                    self.part(&name, |walk| walk.read(data, &name));
                }
                continue;
            }
            let path = self.folder.take().map(|folder| (folder, folder.join(path)));
            self.part(&name, |walk| {
                let Some((_, path)) = path.as_ref().filter(|(_, path)| path.is_file()) else {
                    return Err(Error::Foreign("a thin archive's member is not there".into()));
                };
                walk.read(Blob::of_file(&File::open(path)?)?, &name)
            });
            self.folder = path.map(|(folder, _)| folder);
        }
        Ok(())
    }

    /// A linker puts each object's container after the last.
    fn read_containers(&mut self, mut rest: Blob, name: &str) -> Result<()> {
        while rest.len() > 0 {
            let open = opener(rest)
                .ok_or_else(|| Error::Foreign("it has device code of an unknown format".into()))?;
            let (images, size) = open(rest)?;
            for image in images {
                let label = &image.label;
                let name = if label.is_empty() { name.into() } else { format!("{name}({label})") };
                self.part(&name, |walk| match image.expand()? {
                    Some(bytes) => walk.read(Blob::Memory(&bytes), &name),
                    None => walk.read(image.data, &name),
                });
            }
            rest = rest.after(size.max(1)).skip_zeros()?;
        }
        Ok(())
    }
}

fn opener(blob: Blob) -> Option<Open> {
    let formats: [(&[u8], Open); 4] = [
        (fatbin::MAGIC, fatbin::open),
        (bundle::MAGIC.as_bytes(), bundle::open),
        (bundle::COMPRESSED_MAGIC, bundle::open_compressed),
        (offload::MAGIC, offload::open),
    ];
    formats.into_iter().find(|(magic, _)| blob.starts_with(magic)).map(|(_, open)| open)
}

const LINK_IT: &str = "which is not machine code yet: audit the linked program";

/// What a file is that cannot be read.
fn foreign(head: &[u8]) -> String {
    match head {
        [] => "it is empty".into(),
        [b'B', b'C', 0xC0, 0xDE, ..] | [0xDE, 0xC0, 0x17, 0x0B, ..] => {
            format!("it is LLVM bitcode, {LINK_IT}")
        }
        [0xED, 0x43, 0x4E, 0x7F, ..] => format!("it is NVIDIA's IR, {LINK_IT}"),
        [0x03, 0x02, 0x23, 0x07, ..] => "it is SPIR-V, which is not machine code".into(),
        [0xCF, 0xFA, 0xED, 0xFE, ..] | [b'M', b'Z', ..] => {
            "it is for macOS or Windows, and only ELF files are read".into()
        }
        _ => "it is not an ELF file, an archive, PTX or a container of device code".into(),
    }
}
