package main

import (
	"testing"

	"github.com/spf13/pflag"

	"github.com/hunch/hunch/internal/broker"
)

func TestNATSFlagsTakeSecretsFromTheEnvironment(t *testing.T) {
	t.Setenv("NATS_USER", "u")
	t.Setenv("NATS_PASSWORD", "p")
	t.Setenv("NATS_TOKEN", "t")
	var nats natsFlags
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	nats.declare(flags, "")
	if err := flags.Parse([]string{"--nats=a,b", "--nats-creds=c", "--nats-ca=d", "--nats-cert=e", "--nats-key=f"}); err != nil {
		t.Fatal(err)
	}
	want := broker.Remote{URL: "a,b", User: "u", Password: "p", Token: "t", Credentials: "c", CA: "d", Certificate: "e", Key: "f"}
	if got, err := nats.settings(); got != want || err != nil {
		t.Errorf("got %#v, %v", got, err)
	}
}
