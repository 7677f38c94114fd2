//! `RelayStats` of `relay-types.ts`.
#![allow(clippy::cast_precision_loss, reason = "no count nears 2^53")]

use std::collections::BTreeMap;

use napi_derive::napi;

use crate::relay::context::Dropped;
use crate::relay::node::Stats;

#[napi(object)]
pub struct NeighbourState {
    pub id: String,
    pub up: bool,
}

#[napi(object)]
pub struct RelayStats {
    pub gauges: BTreeMap<String, f64>,
    pub counters: BTreeMap<String, f64>,
    pub dropped: BTreeMap<String, f64>,
    pub neighbours: Vec<NeighbourState>,
    pub paths: BTreeMap<String, Vec<String>>,
}

fn named(counts: impl IntoIterator<Item = (&'static str, u64)>) -> BTreeMap<String, f64> {
    counts
        .into_iter()
        .map(|(name, count)| (name.to_owned(), count as f64))
        .collect()
}

impl RelayStats {
    pub fn new(stats: Stats, connections: usize) -> Self {
        let counters = stats.counters;
        Self {
            gauges: named([
                ("allocations", stats.allocations as u64),
                ("exitSessions", stats.exit_sessions as u64),
                ("outsidePorts", stats.outside_ports as u64),
                ("connections", connections as u64),
            ]),
            counters: named([
                ("allocationsGranted", counters.allocations_granted),
                ("allocationsRefused", counters.allocations_refused),
                ("authFailures", counters.auth_failures),
                ("fromClients", counters.from_clients),
                ("toClients", counters.to_clients),
                ("forwardedOut", counters.forwarded_out),
                ("forwardedBack", counters.forwarded_back),
                ("joined", counters.joined),
                ("toPeers", counters.to_peers),
                ("fromPeers", counters.from_peers),
                ("routeRefreshes", counters.route_refreshes),
                ("heartbeats", counters.heartbeats),
                ("internalErrors", counters.internal_errors),
            ]),
            dropped: named(Dropped::NAMES.into_iter().zip(counters.dropped)),
            neighbours: stats
                .neighbours
                .into_iter()
                .map(|(id, up)| NeighbourState { id, up })
                .collect(),
            paths: stats
                .paths
                .into_iter()
                .filter_map(|path| Some((path.last()?.clone(), path)))
                .collect(),
        }
    }
}
