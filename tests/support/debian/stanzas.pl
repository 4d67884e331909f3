# Usage: stanzas.pl FILE SUBSTITUTE. Print the stanzas that dpkg reads in FILE, as JSON.
use strict;
use warnings;
use Dpkg::Control::Hash;
use Dpkg::Substvars;
use JSON::PP;

my ($path, $substitute) = @ARGV;
open my $file, '<', $path or die "$path: $!";
my @stanzas;
while (1) {
    my $stanza = Dpkg::Control::Hash->new;
    $stanza->parse($file, $path) or last;
    $stanza->apply_substvars(Dpkg::Substvars->new, no_warn => 1) if $substitute;
    push @stanzas, {%$stanza};
}
print JSON::PP->new->encode(\@stanzas);
