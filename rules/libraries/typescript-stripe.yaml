name: stripe
title: Stripe
language: typescript
modules: [stripe]
checked: no release

sends: ["{charges,paymentIntents,refunds,transfers,payouts,invoiceItems,subscriptions}.create", invoices.pay]
