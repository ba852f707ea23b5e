//! What a rule prints. It is kept for `check` and `invoke`, and never reaches a hook's output.

use super::Call;
use super::bindings::hookward::rule::console;

#[derive(Debug, Default)]
pub struct Console {
    /// As the rule wrote it: make it harmless before showing it.
    pub text: String,
    pub exit_code: u8,
}

impl console::Host for Call {
    fn print(&mut self, text: String) -> wasmtime::Result<()> {
        self.meter.host_call(text.len())?;
        self.console.text.push_str(&text);
        Ok(())
    }

    fn set_exit_code(&mut self, code: u8) -> wasmtime::Result<()> {
        self.console.exit_code = code;
        self.meter.host_call(0)
    }
}
