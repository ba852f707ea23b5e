//! Reads a component's outline without compiling or running it.

use anyhow::{Context, Result, bail, ensure};
use wasmparser::{Chunk, Parser, Payload};

use super::{CAPABILITIES, Digest, Manifest};
use crate::text::one_line;

/// The major version of `hookward:rule` that this host speaks.
const WIT_MAJOR: &str = "1";

/// What a rule's file shows from the outside.
#[derive(Debug, Clone)]
pub struct Component {
    pub digest: Digest,
    pub manifest: Manifest,
    /// The names of its imports, such as `hookward:rule/events@1.0.0`.
    pub imports: Vec<String>,
    /// Whether it exports `prepare`.
    pub prepares: bool,
}

#[derive(Default)]
struct Outline<'a> {
    manifests: Vec<&'a [u8]>,
    imports: Vec<String>,
    exports: Vec<&'a str>,
}

impl Component {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        ensure!(!bytes.is_empty(), "the file is empty");
        ensure!(!Parser::is_core_wasm(bytes), "it is a core WebAssembly module, not a component");
        ensure!(Parser::is_component(bytes), "it is not a WebAssembly component");
        let Outline { manifests, imports, exports } = outline(bytes).context("it is truncated or corrupt")?;
        let manifest = match manifests[..] {
            [only] => Manifest::parse(str::from_utf8(only)?).context("its manifest is not valid")?,
            [] => bail!("it has no manifest: it is truncated, or was not made by `hookward rule build`"),
            _ => bail!("it has more than one manifest"),
        };
        let own = imports.iter().filter(|import| import.starts_with("hookward:rule/"));
        for version in own.map(|import| import.rsplit_once('@').map_or("", |(_, version)| version)) {
            ensure!(
                version.split('.').next() == Some(WIT_MAJOR),
                "it was built for version {} of hookward:rule, and this hookward speaks version {WIT_MAJOR}",
                one_line(version, 40)
            );
        }
        if let Some(hidden) =
            imported_capabilities(&imports).find(|capability| !manifest.requests.names(capability))
        {
            bail!("it imports `{hidden}`, which its manifest does not request");
        }
        ensure!(exports.contains(&"check"), "it does not export `check`");
        Ok(Self { digest: Digest::of(bytes), manifest, imports, prepares: exports.contains(&"prepare") })
    }
}

fn imported_capabilities(imports: &[String]) -> impl Iterator<Item = &'static str> {
    let imported = |capability: &&str| {
        imports.iter().any(|import| import.starts_with(&format!("hookward:rule/{capability}@")))
    };
    CAPABILITIES.into_iter().filter(imported)
}

/// Walks the top level only: what is nested can claim anything.
fn outline(mut bytes: &[u8]) -> Result<Outline<'_>> {
    let mut parser = Parser::new(0);
    let mut outline = Outline::default();
    loop {
        let Chunk::Parsed { consumed, payload } = parser.parse(bytes, true)? else { bail!("it ends early") };
        bytes = &bytes[consumed..];
        match payload {
            Payload::ModuleSection { unchecked_range, .. }
            | Payload::ComponentSection { unchecked_range, .. } => {
                bytes = bytes.get(unchecked_range.len()..).context("it ends inside a module")?;
            }
            Payload::CustomSection(section) if section.name() == Manifest::SECTION => {
                outline.manifests.push(section.data());
            }
            Payload::ComponentImportSection(imports) => {
                for import in imports {
                    outline.imports.push(import?.name.name.to_owned());
                }
            }
            Payload::ComponentExportSection(exports) => {
                for export in exports {
                    outline.exports.push(export?.name.name);
                }
            }
            Payload::End(_) => return Ok(outline),
            _ => {}
        }
    }
}
