//! What each kind of destruction is called, and the safer way to offer.

use hookward_sdk::Verdict;

#[derive(PartialEq)]
pub struct Hazard {
    id: &'static str,
    denies: bool,
    reason: &'static str,
    instead: &'static str,
}

impl Hazard {
    const fn ask(id: &'static str, reason: &'static str, instead: &'static str) -> Self {
        Self { id, denies: false, reason, instead }
    }

    pub fn verdict(&self) -> Verdict {
        if self.denies { Verdict::deny(self.id, self.reason) } else { Verdict::ask(self.id, self.reason) }
            .instead(self.instead)
    }
}

pub const DROP: &Hazard = &Hazard::ask(
    "database-drop",
    "drops a database or a part of one, with the data in it",
    "take a dump first, or rename it and let a person drop it later",
);

pub const EMPTY: &Hazard = &Hazard::ask(
    "database-empty",
    "deletes every row, document or key",
    "delete only what a condition selects, and count the matches first",
);

pub const OVERWRITE: &Hazard = &Hazard::ask(
    "database-overwrite",
    "has no condition, so it overwrites every row",
    "add a condition that selects the rows to change",
);

pub const RESET: &Hazard = &Hazard::ask(
    "database-reset",
    "wipes the database that the project is configured to use",
    "apply a new migration, or roll back one step",
);

pub const DESTROY: &Hazard = &Hazard::ask(
    "infrastructure-destroy",
    "destroys deployed infrastructure, with the data on it",
    "show a plan or preview, such as `terraform plan -destroy`, and let a person apply it",
);

pub const STATE: &Hazard = &Hazard::ask(
    "infrastructure-state",
    "discards the record of deployed infrastructure",
    "save a copy first, with `terraform state pull` or `pulumi stack export`",
);

pub const KUBERNETES: &Hazard = &Hazard::ask(
    "kubernetes-delete",
    "deletes Kubernetes resources that nothing will recreate",
    "a dry run lists what would go, and `kubectl rollout restart` restarts a workload",
);

pub const CLOUD: &Hazard = &Hazard::ask(
    "cloud-delete",
    "deletes a hosted resource, with any data in it",
    "list or describe the resource, and let a person delete it",
);

pub const CLOUD_ACCOUNT: &Hazard = &Hazard {
    denies: true,
    reason: "deletes a whole cloud project or account, with everything in it",
    ..*CLOUD
};

pub const STORAGE: &Hazard = &Hazard::ask(
    "storage-delete",
    "deletes a bucket or a whole tree of stored objects",
    "list what would go with a dry run, or delete single objects by name",
);

pub const VOLUME: &Hazard = &Hazard::ask(
    "volume-delete",
    "deletes container volumes, where databases keep their data",
    "`docker compose down` and `docker system prune` keep volumes unless told otherwise",
);

pub const REPOSITORY: &Hazard = &Hazard {
    id: "repository-delete",
    denies: true,
    reason: "deletes a hosted repository, with its issues and pull requests",
    instead: "archiving it, as with `gh repo archive`, can be undone",
};
