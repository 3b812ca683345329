#!/usr/bin/perl
# Tries each "PROTOCOL,HOST,PORT" on a plain socket, and prints those at which a test server answers.
use IO::Socket::IP;
for my $place (@ARGV) {
  next if fork;
  my ($protocol, $host, $port) = split /,/, $place;
  alarm 20;
  my $socket = IO::Socket::IP->new(
    Proto => $protocol, PeerHost => $host, PeerPort => $port, GetAddrInfoFlags => 0) or exit;
  my $reply = "";
  $socket->send("hello") and $socket->recv($reply, 99);
  print "$place\n" if $reply =~ / $port$/;
  exit;
}
1 while wait > 0;
