package durable

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/hunch/hunch/monitor"
)

const processHeader = "Hunch-Process" // of a message of reports: who published it

// reports are those that a shard has yet to publish, as JSON lines. Each message is of one entry of the log, and is named
// by that and its content, so the server drops those that a new owner repeats.
type reports struct {
	open   []byte
	sealed []batch
	entry  uint64 // the last that had any
	count  int    // of that one's messages
}

type batch struct {
	id    string
	lines []byte
}

func (r *reports) seal(entry uint64) {
	if r.open == nil {
		return
	} else if r.entry != entry {
		r.entry, r.count = entry, 0
	}
	r.sealed = append(r.sealed, batch{fmt.Sprint(entry, ".", r.count, ".", crc32.ChecksumIEEE(r.open)), r.open})
	r.open, r.count = nil, r.count+1
}

func (s *shard) report(all []*monitor.Report) error {
	for _, r := range all {
		if err := s.call(s.options.Report, r); err != nil {
			return err
		} else if s.embedded() {
			continue
		}
		text, err := json.Marshal(r)
		if len(text) > monitor.MaxLine {
			text, err = json.Marshal(&monitor.Report{Time: r.Time, Warnings: []string{"the report is too large for a message; its shard's process has printed it"}})
		}
		if err != nil {
			return err
		} else if s.reports.open = append(append(s.reports.open, text...), '\n'); len(s.reports.open) >= fullMessage {
			s.reports.seal(s.log.position)
			if err := s.publishReports(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Process) call(take func(*monitor.Report) error, r *monitor.Report) error {
	if take == nil {
		return nil
	}
	p.calling.Lock()
	defer p.calling.Unlock()
	return take(r)
}

func (s *shard) publishReports() error {
	for _, b := range s.reports.sealed {
		message := &nats.Msg{Subject: s.subject(reportStream), Data: b.lines, Header: nats.Header{processHeader: {s.members.self}}}
		if _, err := s.publish(s.working, message, jetstream.WithMsgID(fmt.Sprint(s.number, ".", b.id))); err != nil {
			return err
		}
	}
	s.reports.sealed = nil
	return nil
}

func (s *shard) deliverReports() error {
	if err := s.publishReports(); err != nil || s.options.Flush == nil {
		return err
	}
	s.calling.Lock()
	defer s.calling.Unlock()
	return s.options.Flush()
}

// overhear ignores what is not a report, since any client may publish to the subject.
func (p *Process) overhear() error {
	if p.options.Overhear == nil {
		return nil
	}
	subscription, err := p.conn.NATS.Subscribe(p.subject(reportStream), func(message *nats.Msg) {
		if message.Header.Get(processHeader) == p.members.self {
			return
		}
		for text := range bytes.Lines(message.Data) {
			if r := new(monitor.Report); p.running.Err() == nil && json.Unmarshal(text, r) == nil {
				if err := p.call(p.options.Overhear, r); err != nil {
					p.stop(fault{err})
				}
			}
		}
	})
	if err != nil {
		return err
	}
	return subscription.SetPendingLimits(-1, 8*mostMessage)
}
