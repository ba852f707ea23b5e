//! What one rule may use in one call.

use std::fmt;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::text;

/// Any thread that runs a rule has more stack than this.
const MAX_STACK: u64 = 1 << 20;
const MIN_STACK: u64 = 16 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    /// About one unit for each WebAssembly instruction.
    Fuel,
    /// More fuel, for each byte of the payload.
    FuelPerByte,
    /// Bytes of all memories together.
    Memory,
    /// Elements of all tables together.
    Tables,
    Instances,
    Stack,
    /// Handles held at once. One more is allowed for each byte of the payload.
    Handles,
    /// Calls into the host. A few more are allowed for each byte of the payload.
    HostCalls,
    /// Bytes handed to the host, in all.
    Output,
}

impl Limit {
    pub const ALL: [Self; 9] = [
        Self::Fuel,
        Self::FuelPerByte,
        Self::Memory,
        Self::Tables,
        Self::Instances,
        Self::Stack,
        Self::Handles,
        Self::HostCalls,
        Self::Output,
    ];

    /// Its key under `limits`.
    pub fn key(self) -> &'static str {
        ["fuel", "fuel-per-byte", "memory", "tables", "instances", "stack", "handles", "host-calls", "output"]
            [self as usize]
    }

    /// `amount` in this limit's unit.
    pub fn show(self, amount: u64) -> impl fmt::Display {
        match self {
            Self::Memory | Self::Stack | Self::Output => bytesize::ByteSize(amount).to_string(),
            _ => text::grouped(amount),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits([u64; 9]);

impl Default for Limits {
    fn default() -> Self {
        Self(Limit::ALL.map(|limit| match limit {
            Limit::Fuel => 200_000_000,
            Limit::FuelPerByte => 1000,
            Limit::Memory => 192 << 20,
            Limit::Tables => 100_000,
            Limit::Instances => 32,
            Limit::Stack => 512 << 10,
            Limit::Handles => 100_000,
            Limit::HostCalls => 500_000,
            Limit::Output => 8 << 20,
        }))
    }
}

impl Limits {
    pub fn get(&self, limit: Limit) -> u64 {
        self.0[limit as usize]
    }

    pub(super) fn set(&mut self, key: &str, amount: u64) -> Result<()> {
        let Some(limit) = Limit::ALL.into_iter().find(|limit| limit.key() == key) else {
            anyhow::bail!(text::unknown("limit", key, Limit::ALL.map(Limit::key)));
        };
        let usable = limit != Limit::Stack || (MIN_STACK..=MAX_STACK).contains(&amount);
        ensure!(usable, "`stack` must be from {} to {}", limit.show(MIN_STACK), limit.show(MAX_STACK));
        self.0[limit as usize] = amount;
        Ok(())
    }
}
