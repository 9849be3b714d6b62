//! Tests handshake collisions, duplicates and graceful shutdown. A failing test marks a fault.
//! Put this file at `src/association/states_test.rs` in sctp-proto 0.11.0,
//! and add `#[cfg(test)] mod states_test;` to `src/association/mod.rs`.

use super::AssociationState::*;
use super::*;
use crate::packet::PartialDecode;
use crate::{ClientConfig, DatagramEvent, Endpoint};

const PPI: PayloadProtocolIdentifier = PayloadProtocolIdentifier::Binary;

struct Peer {
    endpoint: Endpoint,
    assoc: Association,
    now: Instant,
}

fn addr() -> SocketAddr {
    SocketAddr::from(([127, 0, 0, 1], 5000))
}

impl Peer {
    fn client() -> Self {
        let (mut endpoint, now) = (Endpoint::new(Arc::default(), None), Instant::now());
        let (_, assoc) = endpoint.connect(now, ClientConfig::default(), addr()).unwrap();
        Self { endpoint, assoc, now }
    }

    fn server(init: &Bytes) -> Self {
        let (mut endpoint, now) = (Endpoint::new(Arc::default(), Some(Arc::default())), Instant::now());
        let Some((_, DatagramEvent::NewAssociation(assoc))) = endpoint.handle(now, addr(), None, None, init.clone())
        else {
            panic!("INIT refused");
        };
        Self { endpoint, assoc, now }
    }

    fn output(&mut self) -> Vec<Bytes> {
        let mut packets = vec![];
        while let Some(Transmit {
            payload: Payload::RawEncode(raw),
            ..
        }) = self.assoc.poll_transmit(self.now)
        {
            packets.extend(raw);
        }
        packets
    }

    /// Skips the endpoint's routing, so that a fault there cannot hide what the association does.
    fn input(&mut self, packets: &[Bytes]) {
        for raw in packets {
            let payload = Payload::PartialDecode(PartialDecode::unmarshal(raw).unwrap());
            let transmit = Transmit {
                now: self.now,
                remote: addr(),
                ecn: None,
                local_ip: None,
                payload,
            };
            self.assoc
                .handle_event(AssociationEvent(AssociationEventInner::Datagram(transmit)));
        }
    }

    fn answer(&mut self, packets: &[Bytes]) -> Vec<Bytes> {
        self.input(packets);
        self.output()
    }

    fn expire(&mut self) -> Vec<Bytes> {
        self.now = self.assoc.poll_timeout().expect("no timer runs");
        self.assoc.handle_timeout(self.now);
        self.output()
    }

    fn connected_events(&mut self) -> usize {
        core::iter::from_fn(|| self.assoc.poll())
            .filter(|e| matches!(e, Event::Connected))
            .count()
    }

    fn write(&mut self) {
        self.assoc.open_stream(1, PPI).unwrap().write(b"hello").unwrap();
    }

    fn can_read(&mut self) -> bool {
        self.assoc.stream(1).is_ok_and(|mut s| s.read().unwrap().is_some())
    }
}

fn find<C: Clone + 'static>(packets: &[Bytes]) -> Option<C> {
    let mut chunks = packets.iter().flat_map(|raw| Packet::unmarshal(raw).unwrap().chunks);
    chunks.find_map(|c| c.as_any().downcast_ref::<C>().cloned())
}

fn exchange(a: &mut Peer, b: &mut Peer) {
    for _ in 0..10 {
        let replies = b.answer(&a.output());
        a.input(&replies);
    }
}

/// Returns the client, the server and the COOKIE ECHO that is on its way.
fn cookie_echoed() -> (Peer, Peer, Vec<Bytes>) {
    let mut a = Peer::client();
    let mut b = Peer::server(&a.output()[0]);
    let echo = a.answer(&b.output());
    (a, b, echo)
}

fn established() -> (Peer, Peer) {
    let (mut a, mut b, echo) = cookie_echoed();
    a.input(&b.answer(&echo));
    (a, b)
}

// 5.2.1, and 5.2.4 D
#[test]
fn init_collision_establishes_both_sides() {
    for late in [false, true] {
        let (mut a, mut b) = (Peer::client(), Peer::client());
        let (init_a, init_b) = (a.output(), b.output());
        let ack_b = b.answer(&init_a);
        let mut echo_a = if late { a.answer(&ack_b) } else { vec![] };
        assert_eq!(a.assoc.state, if late { CookieEchoed } else { CookieWait });

        let ack_a = a.answer(&init_b);
        let (init, ack) = (find::<ChunkInit>(&init_a).unwrap(), find::<ChunkInit>(&ack_a).unwrap());
        assert!(ack.is_ack);
        assert_eq!(
            (ack.initiate_tag, ack.initial_tsn),
            (init.initiate_tag, init.initial_tsn)
        );

        if !late {
            echo_a = a.answer(&ack_b);
        }
        a.input(&b.answer(&ack_a));
        b.input(&echo_a);
        for peer in [&mut a, &mut b] {
            assert_eq!((peer.assoc.state, peer.assoc.poll_timeout()), (Established, None));
            assert_eq!(peer.connected_events(), 1);
        }
    }
}

// 5.2.1
#[test]
fn init_collision_is_answered_through_the_endpoint() {
    let (mut a, mut b) = (Peer::client(), Peer::client());
    a.output();
    let routed = a.endpoint.handle(a.now, addr(), None, None, b.output().remove(0));
    let Some((_, DatagramEvent::AssociationEvent(event))) = routed else {
        panic!("the INIT did not reach the connecting association");
    };
    a.assoc.handle_event(event);
    assert!(find::<ChunkInit>(&a.output()).unwrap().is_ack);
}

// 5.2.4 B
#[test]
fn cookie_echo_in_cookie_wait_establishes() {
    let (mut a, mut b) = (Peer::client(), Peer::client());
    a.output();
    let init_ack = a.answer(&b.output());
    let cookie_ack = a.answer(&b.answer(&init_ack));
    assert!(find::<ChunkCookieAck>(&cookie_ack).is_some());
    assert_eq!((a.assoc.state, a.assoc.poll_timeout()), (Established, None));
}

// 5.1 C, and 5.2.4 D
#[test]
fn lost_cookie_ack_is_recovered() {
    let (mut a, mut b, echo) = cookie_echoed();
    b.answer(&echo);
    let again = a.expire();
    assert_eq!(again, echo);
    a.input(&b.answer(&again));
    assert_eq!((a.connected_events(), b.connected_events()), (1, 1));
}

// 5.2.3
#[test]
fn duplicate_init_ack_is_discarded() {
    let mut a = Peer::client();
    let mut b = Peer::server(&a.output()[0]);
    let init_ack = b.output();
    let echo = a.answer(&init_ack);
    assert!(a.answer(&init_ack).is_empty());

    a.input(&b.answer(&echo));
    assert!(a.answer(&init_ack).is_empty());
    assert_eq!(a.assoc.state, Established);

    a.assoc.close().unwrap();
    assert!(find::<ChunkCookieEcho>(&a.answer(&init_ack)).is_none());
    assert!(a.assoc.is_closed());
}

// 5.2.5
#[test]
fn duplicate_cookie_ack_is_discarded() {
    let (mut a, mut b, echo) = cookie_echoed();
    let cookie_ack = b.answer(&echo);
    a.input(&cookie_ack);
    assert!(a.answer(&cookie_ack).is_empty());
    assert_eq!(a.connected_events(), 1);

    a.assoc.close().unwrap();
    assert!(a.answer(&cookie_ack).is_empty());
    assert!(a.assoc.is_closed());
}

// 9.2
#[test]
fn shutdown_closes_both_sides() {
    let (mut a, mut b) = established();
    a.assoc.shutdown().unwrap();
    exchange(&mut a, &mut b);
    assert_eq!((a.assoc.state, b.assoc.state), (Closed, Closed));
}

// 9.2
#[test]
fn shutdown_ack_is_routed_after_endpoint_events() {
    let (mut a, mut b) = established();
    a.assoc.shutdown().unwrap();
    while let Some(event) = a.assoc.poll_endpoint_event() {
        a.endpoint.handle_event(crate::AssociationHandle(0), event);
    }
    let shutdown_ack = b.answer(&a.output()).remove(0);
    assert!(a.endpoint.handle(a.now, addr(), None, None, shutdown_ack).is_some());
}

// 9.2
#[test]
fn shutdown_waits_for_outstanding_data() {
    let (mut a, mut b) = established();
    a.write();
    a.output();
    a.assoc.shutdown().unwrap();
    assert!(
        find::<ChunkShutdown>(&a.output()).is_none(),
        "SHUTDOWN sent before the DATA was acknowledged"
    );
    b.input(&a.expire());
    b.assoc.handle_timeout(b.now + Duration::from_secs(1));
    assert!(find::<ChunkShutdown>(&a.answer(&b.output())).is_some());
}

// 9.2
#[test]
fn shutdown_received_retransmits_data_before_its_ack() {
    let (mut a, mut b) = established();
    b.write();
    b.output();
    a.assoc.shutdown().unwrap();
    assert!(b.answer(&a.output()).is_empty());
    assert_eq!(b.assoc.state, ShutdownReceived);

    let mut replies = a.answer(&b.expire());
    assert!(a.can_read());
    replies.extend(a.expire());
    assert!(find::<ChunkShutdownAck>(&b.answer(&replies)).is_some());
}

// 9.2
#[test]
fn lost_shutdown_and_shutdown_ack_are_retransmitted() {
    let (mut a, mut b) = established();
    a.assoc.shutdown().unwrap();
    assert!(find::<ChunkShutdown>(&a.output()).is_some());
    assert!(find::<ChunkShutdownAck>(&b.answer(&a.expire())).is_some());
    assert!(find::<ChunkShutdownComplete>(&a.answer(&b.expire())).is_some());
}

// 3.3.8
#[test]
fn shutdown_carries_the_last_tsn_received() {
    let (mut a, mut b) = established();
    b.write();
    let data = b.output();
    a.input(&data);
    a.assoc.shutdown().unwrap();
    let shutdown = find::<ChunkShutdown>(&a.output()).unwrap();
    assert_eq!(
        shutdown.cumulative_tsn_ack,
        find::<ChunkPayloadData>(&data).unwrap().tsn
    );
}

// 9.2
#[test]
fn shutdown_delivers_queued_data() {
    let (mut a, mut b) = established();
    a.write();
    a.assoc.shutdown().unwrap();
    b.input(&a.output());
    assert!(b.can_read(), "data accepted before shutdown() was not sent");
}

// 6.5: the first message on a stream has sequence number 0, whatever was refused before it.
#[test]
fn stream_opened_during_the_handshake_delivers() {
    let (mut a, mut b, echo) = cookie_echoed();
    let _ = a.assoc.open_stream(1, PPI).unwrap().write(b"early");
    a.input(&b.answer(&echo));
    a.assoc.stream(1).unwrap().write(b"hello").unwrap();
    let data = a.output();
    assert_eq!(find::<ChunkPayloadData>(&data).unwrap().stream_sequence_number, 0);
    b.input(&data);
    assert!(b.can_read());
}
