//! Which files are secret. Every list is of lower-case globs.

/// A kind of secret, and what is said about reading one.
pub struct Kind {
    pub id: &'static str,
    pub denies: bool,
    /// Completes "it ...".
    pub what: &'static str,
    pub instead: &'static str,
}

pub const PRIVATE_KEY: Kind = Kind {
    id: "private-key",
    denies: true,
    what: "holds private keys",
    instead: "read the public key, or hand the path to the program that needs it, as with `ssh -i`",
};
pub const KEY_FILE: Kind = Kind {
    id: "key-file",
    denies: false,
    what: "is named like a private key",
    instead: "hand the path to the program that needs it; `openssl x509 -in FILE` shows only a certificate",
};
pub const CREDENTIALS: Kind = Kind {
    id: "credentials",
    denies: true,
    what: "holds passwords or tokens",
    instead: "let the tool that owns it report on the login, as `gh auth status` does",
};
pub const LOGIN_SETTINGS: Kind = Kind {
    id: "login-settings",
    denies: false,
    what: "often holds a login",
    instead: "ask the tool for the one setting, as with `npm config get` or `kubectl config view`",
};
pub const ENV_FILE: Kind = Kind {
    id: "env-file",
    denies: false,
    what: "holds an environment's secrets",
    instead: "read its example twin, test for a name with `grep -q`, or pass it with `--env-file`",
};
pub const DIRECTORY: Kind = Kind {
    id: "directory",
    denies: false,
    what: "has keys or credentials below it",
    instead: "name the files or the subdirectory that you need",
};
pub const EXTRA: Kind = Kind {
    id: "extra-path",
    denies: true,
    what: "is secret by this policy",
    instead: "ask the person for what you need from it",
};

pub type Rows = &'static [(&'static Kind, &'static [&'static str])];

/// File names that are secret in any directory. [`NAME_TRIGGERS`] covers each of them.
#[rustfmt::skip]
pub const NAMES: Rows = &[
    (&ENV_FILE, &[
        ".env", ".env.*", ".env-*", ".env_*", ".env~", "*.env", ".envrc.*", ".dev.vars", ".dev.vars.*",
    ]),
    (&PRIVATE_KEY, &[
        "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "ssh_host_*_key", "*.ppk", "privkey*.pem",
        "*private*key*.pem", "secring.gpg",
    ]),
    (&KEY_FILE, &[
        "*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.keytab", "*_rsa", "*_ecdsa",
        "*_ed25519",
    ]),
    (&CREDENTIALS, &[
        ".netrc", "_netrc", ".pgpass", ".git-credentials", ".vault-token", ".credentials.json", "*.kdbx",
        "*.keychain", "*.keychain-db", "application_default_credentials.json",
    ]),
    (&LOGIN_SETTINGS, &[
        ".pypirc", ".htpasswd", ".my.cnf", ".s3cfg", ".dockercfg", ".vault_pass*", "kubeconfig",
        "*.kubeconfig", "credentials.json", "*-credentials.json", "client_secret*.json",
        "service-account*.json", "service_account*.json", "serviceaccount*.json", "*-service-account.json",
        "*-adminsdk-*.json",
    ]),
];

/// Paths below a home. An ending of `/**` makes the whole directory secret.
#[rustfmt::skip]
pub const IN_HOME: Rows = &[
    (&PRIVATE_KEY, &[
        ".ssh/**", ".gnupg/**", ".config/sops/age/**", ".config/age/**", ".oci/*.pem", ".android/adbkey",
        ".config/solana/id.json", ".ethereum/keystore/**",
    ]),
    // Clouds
    (&CREDENTIALS, &[
        ".aws/credentials*", ".aws/sso/**", ".aws/cli/cache/**", ".aws/login/**", ".azure/*token*",
        ".azure/service_principal*", ".config/gcloud/credentials.db", ".config/gcloud/access_tokens.db",
        ".config/gcloud/legacy_credentials/**", ".config/gcloud/application_default_credentials.json",
        ".config/doctl/config.yaml", ".config/hcloud/cli.toml", ".fly/config.yml",
        ".config/netlify/config.json", ".local/share/com.vercel.cli/auth.json", ".wrangler/config/**",
        ".config/.wrangler/config/**", ".config/configstore/firebase-tools.json", ".terraform.d/credentials*",
        ".pulumi/credentials.json",
    ]),
    // Forges and registries
    (&CREDENTIALS, &[
        ".config/gh/hosts.yml", ".config/hub", ".config/glab-cli/config.yml", ".config/git/credentials",
        ".cargo/credentials*", ".gem/credentials", ".local/share/gem/credentials",
        ".config/pypoetry/auth.toml", ".composer/auth.json", ".config/composer/auth.json",
        ".config/containers/auth.json", ".config/helm/registry/config.json", ".cache/huggingface/*token*",
        ".huggingface/token", ".kaggle/kaggle.json",
    ]),
    // Agents
    (&CREDENTIALS, &[
        ".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json",
        ".gemini/mcp-oauth-tokens.json", ".qwen/oauth_creds.json", ".kimi/credentials/**",
        ".config/github-copilot/hosts.json", ".config/github-copilot/apps.json",
        ".local/share/opencode/auth.json", ".config/cursor/auth.json",
    ]),
    // Keychains, password managers and browsers
    (&CREDENTIALS, &[
        "library/keychains/**", ".local/share/keyrings/**", ".local/share/kwalletd/**", ".password-store/**",
        ".config/op/**", ".mylogin.cnf", ".authinfo", ".mozilla/firefox/*/logins.json",
        ".mozilla/firefox/*/key4.db", ".mozilla/firefox/*/cookies.sqlite", ".config/*chrom*/*/login?data",
        ".config/*chrom*/*/cookies", "library/application?support/google/chrome/*/login?data",
        "library/application?support/google/chrome/*/cookies",
        "library/application?support/firefox/profiles/*/logins.json",
        "library/application?support/firefox/profiles/*/key4.db",
    ]),
    (&LOGIN_SETTINGS, &[
        ".kube/config*", ".kube/*.yaml", ".kube/*.yml", ".docker/config.json", ".npmrc", ".yarnrc.yml",
        ".pypirc", ".boto", ".terraformrc", ".databrickscfg", ".sentryclirc", ".m2/settings*.xml",
        ".bundle/config", ".gradle/gradle.properties", ".nuget/nuget/nuget.config",
        ".config/rclone/rclone.conf", ".config/stripe/config.toml", ".dbt/profiles.yml",
        ".copilot/config.json", ".secrets/**",
    ]),
];

/// Paths below the root.
#[rustfmt::skip]
pub const IN_SYSTEM: Rows = &[
    (&PRIVATE_KEY, &[
        "etc/ssh/ssh_host_*_key", "etc/ssl/private/**", "etc/pki/tls/private/**",
    ]),
    (&CREDENTIALS, &[
        "etc/shadow", "etc/shadow-", "etc/gshadow", "etc/gshadow-", "etc/master.passwd",
        "etc/security/opasswd", "library/keychains/**",
    ]),
    (&LOGIN_SETTINGS, &[
        "etc/kubernetes/*.conf", "etc/rancher/*/k3s.yaml", "etc/wireguard/*.conf", "etc/mysql/debian.cnf",
        "run/secrets/**", "var/run/secrets/**", "proc/*/environ",
    ]),
];

/// Directories of [`IN_HOME`] that are the same wherever they lie, as in a backup or a mounted home.
pub const PORTABLE: &[&str] = &[".ssh", ".aws", ".gnupg", ".kube", ".azure"];

/// Where other people's homes are.
pub const HOMES: &[&str] = &["~*", "/root", "/var/root", "/home/*", "/users/*", "/mnt/?/users/*"];

/// The harmless files in secret directories.
#[rustfmt::skip]
pub const PUBLIC_IN_HOME: &[&str] = &[
    ".ssh/config*", ".ssh/config.d/**", ".ssh/conf.d/**", ".ssh/known_hosts*", ".ssh/authorized_keys*",
    ".ssh/allowed_signers", ".gnupg/*.conf", ".gnupg/pubring.*",
];

/// Endings of public halves, examples, documents and source code.
#[rustfmt::skip]
pub const PUBLIC_ENDINGS: &[&str] = &[
    "pub", "crt", "cer", "csr", "example", "sample", "template", "md", "rst", "py", "rs", "go", "ts", "tsx",
    "java", "rb", "c", "h",
];

/// Words that mark a name as an example or as encrypted, at any position.
#[rustfmt::skip]
pub const TWIN_WORDS: &[&str] = &[
    "example", "examples", "sample", "samples", "template", "tmpl", "tpl", "dist", "defaults", "schema", "j2",
    "pub", "enc", "encrypted", "sops",
];

/// Words that mark a [`KEY_FILE`] as public.
pub const PUBLIC_WORDS: &[&str] = &["public*", "pubkey*"];

/// Words that mark a [`KEY_FILE`] as a certificate, unless it also has one of [`PRIVATE_WORDS`].
#[rustfmt::skip]
pub const CERTIFICATE_WORDS: &[&str] = &[
    "*cert", "*certs", "cert?", "certificate*", "crt", "ca", "*rootca", "*chain", "chain?", "fullchain?",
    "bundle", "root", "roots", "intermediate", "csr", "crl", "dhparam*", "trust*", "debug",
];
pub const PRIVATE_WORDS: &[&str] = &["*key", "priv*", "p12", "pfx"];

/// Where a `.pem` file is a certificate.
pub const CERTIFICATE_DIRECTORIES: &[&str] =
    &["**/ssl/certs/**", "**/tls/certs/**", "**/ca-certificates/**", "**/ca-trust/**"];

/// The host matches these on every read, so they are few and broad.
pub const NAME_TRIGGERS: &[&str] = &[
    "**/{.env,.dev.vars,id_,ssh_host_,secring,.vault,client_secret,service?account,serviceaccount}*",
    "**/*{.env,.pem,.key,.ppk,.p8,.p12,.pfx,.jks,.keystore,.keytab,.kdbx,.keychain,.keychain-db,_rsa,_ecdsa,\
     _ed25519,netrc,.pgpass,credentials,credentials.json,account.json,-adminsdk-*,.pypirc,.htpasswd,.my.cnf,\
     .s3cfg,.dockercfg,kubeconfig}",
    "**/.{ssh,aws,gnupg,kube,azure}/**",
];

/// For paths outside the project. On a recursive read, the host also matches the directories above one.
pub const OUTSIDE_TRIGGERS: &[&str] = &[
    "**/.*/**",
    "**/{library,etc,secrets,proc}/**",
    "~/.ssh",
    "/{root,var,var/root,var/run,run,private,home,home/*,users,users/*,mnt/?/users/*}",
];

/// For patterns in the project that could name a secret without spelling it out.
pub const PATTERN_TRIGGERS: &[&str] = &["**/.*", "**/*.{env,pem,key,p8,p12,pfx,ppk,jks}*"];
