//! `Cargo.toml`.

use super::tables::{self, Node};
use super::{Manifest, Parsed};
use crate::dependency::Ecosystem::Cargo;

const SECTIONS: [&str; 5] =
    ["dependencies", "dev-dependencies", "build-dependencies", "dev_dependencies", "build_dependencies"];

pub fn parse(text: &str) -> Parsed {
    let document = tables::parse(text)?;
    let root = Node::root(&document);
    let holders = [root, root.get("workspace")].into_iter().chain(root.get("target").values());
    let sections = holders.flat_map(|holder| SECTIONS.map(|name| holder.get(name)));
    let mut dependencies = Vec::new();
    for section in sections.chain(root.get("patch").values()).chain([root.get("replace")]) {
        for (name, entry) in section.entries() {
            dependencies.extend(entry.dependency(Cargo, name)?);
        }
    }
    let members = root.get("workspace").get("members").items();
    Ok(Manifest {
        dependencies,
        name: root.get("package").get("name").text().map(str::to_owned),
        members: members.into_iter().filter_map(Node::text).map(str::to_owned).collect(),
    })
}
