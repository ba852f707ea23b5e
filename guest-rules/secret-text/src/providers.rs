//! The credentials that are known, and what each looks like.

use crate::body::Alphabet::{self, Base64, Dotted, Hex, Loose, Lower, Mixed, Upper, UrlSafe};

/// One form of a provider's credentials.
pub struct Row {
    pub provider: &'static str,
    /// With spaces between them. Each starts with a letter, and has at least two characters.
    pub prefixes: &'static str,
    /// Of the body, which is what follows the prefix.
    pub alphabet: Alphabet,
    pub shortest: u8,
    pub longest: u8,
    /// The domains that take it as a login. Empty if people host the service themselves.
    pub domains: &'static str,
    pub placement: Placement,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    Anywhere,
    /// The prefix is a setting's name, and the body is its value.
    Assigned,
    /// After a number and a colon.
    AfterNumber,
}

/// As the longest body: there is no limit, and only this much is looked at.
pub const OPEN: u8 = 128;

/// Found by its armour, and not by a row of [`ROWS`].
pub static PRIVATE_KEY: Row = row("", "", Base64, 0, OPEN, "");

#[rustfmt::skip]
pub static ROWS: &[Row] = &[
    row("AWS", "AKIA ASIA", Upper, 16, 16, "amazonaws.com"),
    row("AWS", "secret_access_key SECRET_ACCESS_KEY", Base64, 40, 40, "amazonaws.com").placed(Placement::Assigned),
    row("AWS", "ABSK", Base64, 100, OPEN, "amazonaws.com"),
    row("GitHub", "ghp_ gho_ ghu_ ghs_ ghr_", Mixed, 36, OPEN, "github.com githubusercontent.com ghcr.io"),
    row("GitHub", "github_pat_", UrlSafe, 70, OPEN, "github.com githubusercontent.com ghcr.io"),
    row("GitLab", "glpat- gldt- glrt- glptt- gloas-", Loose, 20, OPEN, ""),
    row("Anthropic", "sk-ant-", UrlSafe, 40, OPEN, "anthropic.com"),
    row("OpenAI", "sk-proj- sk-svcacct- sk-admin-", UrlSafe, 40, OPEN, "openai.com"),
    row("OpenAI", "sk-", Mixed, 48, 48, "openai.com"),
    row("OpenRouter", "sk-or-v1-", Hex, 64, 64, "openrouter.ai"),
    row("DeepSeek", "sk-", Hex, 32, 32, "deepseek.com aliyuncs.com"),
    row("Google", "AIza", UrlSafe, 35, 35, "googleapis.com google.com"),
    row("Google", "GOCSPX-", UrlSafe, 28, 28, "googleapis.com google.com"),
    row("Google", "ya29.", Dotted, 50, OPEN, "googleapis.com google.com"),
    row("Azure", "AccountKey=", Base64, 86, 86, "windows.net azure.com"),
    row("Azure", "SharedAccessKey=", Base64, 43, 43, "windows.net azure.com"),
    row("Stripe", "sk_live_ rk_live_", Mixed, 24, OPEN, "stripe.com"),
    row("Stripe", "whsec_", Mixed, 32, OPEN, "stripe.com"),
    row("Slack", "xoxb- xoxp- xoxa- xoxs- xoxr- xoxe- xapp-", Loose, 30, OPEN, "slack.com"),
    row("Slack", "hooks.slack.com/services/", Loose, 40, OPEN, "slack.com"),
    row("Discord", "discord.com/api/webhooks/", Loose, 80, OPEN, "discord.com"),
    row("Telegram", "AA", UrlSafe, 32, 33, "telegram.org").placed(Placement::AfterNumber),
    row("npm", "npm_", Mixed, 36, 36, ""),
    row("PyPI", "pypi-AgE", UrlSafe, 50, OPEN, ""),
    row("RubyGems", "rubygems_", Hex, 48, 48, ""),
    row("Cargo", "cio", Mixed, 32, 32, ""),
    row("NuGet", "oy2", Lower, 43, 43, ""),
    row("Docker Hub", "dckr_pat_ dckr_oat_", UrlSafe, 27, OPEN, "docker.com docker.io"),
    row("Hugging Face", "hf_", Mixed, 34, 40, "huggingface.co"),
    row("Groq", "gsk_", Mixed, 48, 56, "groq.com"),
    row("xAI", "xai-", Mixed, 70, OPEN, "x.ai"),
    row("Perplexity", "pplx-", Loose, 48, 56, "perplexity.ai"),
    row("Replicate", "r8_", Mixed, 37, 40, "replicate.com"),
    row("LangSmith", "lsv2_pt_ lsv2_sk_", Loose, 40, OPEN, "langchain.com"),
    row("Pinecone", "pcsk_", UrlSafe, 60, OPEN, "pinecone.io"),
    row("SendGrid", "SG.", Dotted, 66, 67, "sendgrid.com"),
    row("Twilio", "SK", Hex, 32, 32, "twilio.com"),
    row("Mailgun", "key-", Hex, 32, 32, "mailgun.net"),
    row("Brevo", "xkeysib-", Loose, 64, OPEN, "brevo.com"),
    row("Shopify", "shpat_ shpca_ shppa_ shpss_", Hex, 32, 32, "myshopify.com"),
    row("Square", "sq0atp- sq0csp-", UrlSafe, 22, 43, "squareup.com"),
    row("DigitalOcean", "dop_v1_ doo_v1_ dor_v1_", Hex, 64, 64, "digitalocean.com"),
    row("Heroku", "HRKU-", Loose, 36, OPEN, "heroku.com"),
    row("Netlify", "nfp_", Mixed, 36, 40, "netlify.com"),
    row("Fly.io", "fm2_", Base64, 100, OPEN, "fly.io machines.dev"),
    row("Supabase", "sbp_", Hex, 40, 40, "supabase.com supabase.co"),
    row("Supabase", "sb_secret_", UrlSafe, 30, OPEN, "supabase.com supabase.co"),
    row("PlanetScale", "pscale_tkn_ pscale_pw_", UrlSafe, 32, OPEN, "planetscale.com"),
    row("Databricks", "dapi", Hex, 32, 32, ""),
    row("Vault", "hvs. hvb.", UrlSafe, 24, OPEN, ""),
    row("Terraform Cloud", "atlasv1.", UrlSafe, 60, OPEN, ""),
    row("Pulumi", "pul-", Hex, 40, 40, "pulumi.com"),
    row("Doppler", "dp.pt. dp.st. dp.sa. dp.ct.", Dotted, 40, OPEN, "doppler.com"),
    row("1Password", "ops_eyJ", Base64, 100, OPEN, "1password.com"),
    row("Tailscale", "tskey-", UrlSafe, 36, OPEN, "tailscale.com"),
    row("Atlassian", "ATATT3 ATCTT3", UrlSafe, 100, OPEN, "atlassian.net atlassian.com bitbucket.org"),
    row("Linear", "lin_api_", Mixed, 40, 40, "linear.app"),
    row("Notion", "ntn_", Loose, 46, 46, "notion.com"),
    row("Notion", "secret_", Mixed, 43, 43, "notion.com"),
    row("Figma", "figd_", UrlSafe, 40, OPEN, "figma.com"),
    row("Postman", "PMAK-", Loose, 59, 59, "getpostman.com postman.com"),
    row("Sentry", "sntrys_", Base64, 60, OPEN, ""),
    row("Sentry", "sntryu_", Hex, 64, 64, ""),
    row("Grafana", "glsa_", UrlSafe, 41, 41, ""),
    row("Grafana", "glc_", Base64, 50, OPEN, ""),
    row("New Relic", "NRAK-", Upper, 27, 27, "newrelic.com"),
    row("CircleCI", "CCIPAT_", Loose, 60, OPEN, "circleci.com"),
    row("SonarQube", "squ_ sqp_ sqa_", Hex, 40, 40, ""),
    row("", "AGE-SECRET-KEY-1", Upper, 58, 58, ""),
];

const fn row(
    provider: &'static str,
    prefixes: &'static str,
    alphabet: Alphabet,
    shortest: u8,
    longest: u8,
    domains: &'static str,
) -> Row {
    Row { provider, prefixes, alphabet, shortest, longest, domains, placement: Placement::Anywhere }
}

impl Row {
    const fn placed(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }

    /// A private key has no provider.
    pub fn is_private_key(&self) -> bool {
        self.provider.is_empty()
    }

    pub fn is_issued_by(&self, host: &str) -> bool {
        let is_within = |domain| {
            host.strip_suffix(domain).is_some_and(|rest: &str| rest.is_empty() || rest.ends_with('.'))
        };
        self.domains.split_ascii_whitespace().any(is_within)
    }
}
