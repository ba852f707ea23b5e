//! How wasmtime is set up, and what a rule may import.

use anyhow::{Result, anyhow};
use wasmtime::component::{Component, HasSelf, InstancePre, Linker};
use wasmtime::{Config, Engine, WasmFeatures};

use super::{Call, bindings};
use crate::text::one_line;

/// What compiling and running must agree on.
pub fn config() -> Config {
    let mut config = Config::new();
    config
        .consume_fuel(true)
        .cranelift_nan_canonicalization(true)
        .wasm_features(WasmFeatures::THREADS | WasmFeatures::RELAXED_SIMD | WasmFeatures::MEMORY64, false)
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false)
        .native_unwind_info(false);
    config
}

/// An engine that runs compiled rules and cannot compile one, with the host's functions.
pub struct Runtime {
    linker: Linker<Call>,
}

impl Runtime {
    pub fn new(stack_bytes: u64) -> Result<Self> {
        let engine = Engine::new(config().enable_compiler(false).max_wasm_stack(stack_bytes as usize))?;
        let mut linker = Linker::new(&engine);
        bindings::PreparedRule::add_to_linker::<_, HasSelf<_>>(&mut linker, |call| call)?;
        Ok(Self { linker })
    }

    pub fn engine(&self) -> &Engine {
        self.linker.engine()
    }

    pub fn link(&self, component: &Component) -> Result<InstancePre<Call>> {
        self.linker.instantiate_pre(component).map_err(|error| {
            anyhow!("it imports something unknown to this hookward: {}", one_line(&format!("{error:#}"), 300))
        })
    }
}
