package exact

// SetRoom says how many bytes of circuits are kept.
func (p *Prepared) SetRoom(bytes float64) { p.room = bytes }
