use ::ip_network::{Ipv4Network, Ipv6Network};
use std::net::{Ipv4Addr, Ipv6Addr};

#[test]
fn a_finished_address_iterator_hints_at_no_items() {
    let network = Ipv4Network::new(Ipv4Addr::new(192, 0, 2, 0), 32).unwrap();
    let mut iter = network.into_iter();
    iter.by_ref().for_each(drop);
    assert_eq!(iter.size_hint(), (0, Some(0)));
}

#[test]
fn a_finished_ipv4_subnet_iterator_hints_at_no_items() {
    let network = Ipv4Network::new(Ipv4Addr::new(192, 0, 2, 0), 24).unwrap();
    let mut iter = network.subnets();
    iter.by_ref().for_each(drop);
    assert_eq!(iter.size_hint(), (0, Some(0)));
}

#[test]
fn a_finished_ipv6_subnet_iterator_hints_at_no_items() {
    let network = Ipv6Network::new(Ipv6Addr::new(0x2001, 0xdb8, 0, 0, 0, 0, 0, 0), 32).unwrap();
    let mut iter = network.subnets();
    iter.by_ref().for_each(drop);
    assert_eq!(iter.size_hint(), (0, Some(0)));
}
