//! Counts what one call of one rule uses, and traps it past a limit.

use std::time::Duration;

use wasmtime::{ResourceLimiter, Result, Store};

use super::{Call, Failure, Usage};
use crate::policy::{Limit, Limits};

const HOST_CALLS_PER_BYTE: u64 = 8;

pub struct Meter {
    limits: Limits,
    payload_bytes: u64,
    used: [u64; Limit::ALL.len()],
    /// Bytes copied into the rule. The host pays for those, so they are weighed against the fuel.
    copied: u64,
}

impl Meter {
    pub fn new(limits: Limits, payload_bytes: usize) -> Self {
        Self { limits, payload_bytes: payload_bytes as u64, used: Default::default(), copied: 0 }
    }

    /// Puts the store's own meter in charge of it.
    pub fn attach(store: &mut Store<Call>) -> Result<()> {
        let meter = &store.data().meter;
        let [fuel, output, handles] =
            [Limit::Fuel, Limit::Output, Limit::Handles].map(|limit| meter.allowance(limit));
        store.limiter(|call| &mut call.meter);
        store.set_hostcall_fuel(output as usize);
        store.set_max_component_handles(handles as usize);
        store.set_fuel(fuel)
    }

    /// Counts a call into the host, which hands it `bytes`.
    pub fn host_call(&mut self, bytes: usize) -> Result<()> {
        self.spend(Limit::HostCalls, 1)?;
        self.spend(Limit::Output, bytes)
    }

    /// Counts `bytes` of work that the host does for the rule.
    pub fn host_work(&mut self, bytes: usize) -> Result<()> {
        self.copied = self.copied.saturating_add(bytes as u64);
        if self.copied > self.allowance(Limit::Fuel) {
            Err(self.exceeded(Limit::Fuel).into())
        } else {
            Ok(())
        }
    }

    pub fn spend(&mut self, limit: Limit, amount: usize) -> Result<()> {
        let total = self.used[limit as usize].saturating_add(amount as u64);
        if total > self.allowance(limit) {
            return Err(self.exceeded(limit).into());
        }
        self.used[limit as usize] = total;
        Ok(())
    }

    pub fn exceeded(&self, limit: Limit) -> Failure {
        Failure::Exceeded(limit, self.allowance(limit))
    }

    pub fn usage(&self, fuel_left: u64, time: Duration) -> Usage {
        let fuel_limit = self.allowance(Limit::Fuel);
        Usage {
            fuel: fuel_limit.saturating_sub(fuel_left),
            fuel_limit,
            memory: self.used[Limit::Memory as usize],
            time,
        }
    }

    fn allowance(&self, limit: Limit) -> u64 {
        let per_byte = match limit {
            Limit::Fuel => self.limits.get(Limit::FuelPerByte),
            Limit::HostCalls => HOST_CALLS_PER_BYTE,
            Limit::Handles => 1,
            _ => 0,
        };
        self.limits.get(limit).saturating_add(per_byte.saturating_mul(self.payload_bytes))
    }
}

/// Wasmtime's own limiter counts each memory apart, and lets a guest carry on after a refusal.
impl ResourceLimiter for Meter {
    fn memory_growing(&mut self, current: usize, desired: usize, _maximum: Option<usize>) -> Result<bool> {
        self.spend(Limit::Memory, desired.saturating_sub(current)).map(|()| true)
    }

    fn memory_grow_failed(&mut self, error: wasmtime::Error) -> Result<()> {
        Err(error)
    }

    fn table_growing(&mut self, current: usize, desired: usize, _maximum: Option<usize>) -> Result<bool> {
        self.spend(Limit::Tables, desired.saturating_sub(current)).map(|()| true)
    }

    fn table_grow_failed(&mut self, error: wasmtime::Error) -> Result<()> {
        Err(error)
    }

    fn instances(&self) -> usize {
        self.allowance(Limit::Instances) as usize
    }

    fn tables(&self) -> usize {
        self.instances()
    }

    fn memories(&self) -> usize {
        self.instances()
    }
}
