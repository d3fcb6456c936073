name: messaging
title: Mail and messages (Resend, Nodemailer, SendGrid, Postmark, Twilio, Slack)
language: typescript
modules: [resend, nodemailer, "@sendgrid/mail", postmark, twilio, "@slack/web-api", "@slack/bolt", "@slack/webhook"]
checked: ""

sends: ["{send,sendMail,sendMultiple,sendEmail*}", "{messages,calls}.create", chat.postMessage]
