"""Taking files in: surveying disks, planning, storing scans, other programs' tags, and enrolment."""
